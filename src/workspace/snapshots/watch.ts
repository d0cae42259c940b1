import { lstatSync, readFileSync, statfsSync } from 'node:fs';
import { isWithin, unlessUnreadable } from '../paths.ts';
import type { Inotify } from './inotify.ts';

/** File systems that only this kernel writes to, by the numbers that `statfs` gives. */
const LOCAL = Object.values({
  ext: 0xef53,
  xfs: 0x58465342,
  btrfs: 0x9123683e,
  f2fs: 0xf2f52010,
  zfs: 0x2fc12fc1,
  bcachefs: 0xca451a4e,
  tmpfs: 0x01021994,
  overlay: 0x794c7630,
});
const IDLE_MS = 10 * 60_000;

/**
 * Tells which paths under a root may have changed. Each file is watched, and not just its folder,
 * which would not hear of a write through a hard link that was made elsewhere.
 */
export class Watch {
  readonly #root: number | undefined;
  readonly #mounts: string[];
  readonly #idle = setTimeout(() => this.close(), IDLE_MS).unref();
  #ended = false;

  private constructor(
    private readonly root: string,
    private readonly inotify: Inotify,
  ) {
    this.#mounts = mountsIn(root);
    this.#root = inotify.add(root, false);
  }

  /** Returns nothing where changes could go unreported. */
  static async start(root: string): Promise<Watch | undefined> {
    try {
      if (process.platform !== 'linux' || !LOCAL.includes(statfsSync(root).type)) return undefined;
      const { Inotify } = await import('./inotify.ts');
      return new Watch(root, new Inotify());
    } catch {
      // Scans need neither the native library nor /proc.
      return undefined;
    }
  }

  /** Whether the system had no watches left. Asking again would only take them from others. */
  get refused(): boolean {
    return this.inotify.closed && !this.#ended;
  }

  /** Call it before reading the path. Returns whether later changes will be reported. */
  add(path: string, wasWatched = false): boolean {
    if (this.#mounts.some((mount) => isWithin(mount, path))) return false;
    return this.inotify.add(path, wasWatched) !== undefined;
  }

  /** What may have changed since the last call. Returns nothing if it can no longer tell. */
  changed(): Set<string> | undefined {
    this.#idle.refresh();
    // A watch on a link hears nothing of the folder that it leads to.
    const isFolder = unlessUnreadable(() => lstatSync(this.root).isDirectory());
    const sameRoot = isFolder && this.inotify.add(this.root, true) === this.#root;
    const sameMounts = String(mountsIn(this.root)) === String(this.#mounts);
    return sameRoot && sameMounts ? this.inotify.changed() : undefined;
  }

  close(): void {
    this.#ended = true;
    clearTimeout(this.#idle);
    this.inotify.close();
  }
}

function mountsIn(root: string): string[] {
  const unescaped = (field = '') =>
    field.replace(/\\(\d{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
  return readFileSync('/proc/self/mounts', 'utf8')
    .split('\n')
    .map((line) => unescaped(line.split(' ')[1]))
    .filter((mount) => mount !== root && isWithin(root, mount));
}
