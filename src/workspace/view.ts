import { lstatSync, readlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { WorkspaceSpec } from '../protocol/task.ts';
import { hookFolders } from './git-config.ts';
import { hides, isFolder, isWithin, moved, unlessUnreadable } from './paths.ts';
import type { Sandbox } from './sandbox/sandbox.ts';

const MAX_LINKS = 40;
const PROTECTED = /(^|\/)\.(git|agency)(\/|$)/i;
const SYSTEM =
  /^\/$|^(\/private)?\/(bin|boot|dev|etc|lib(32|64|x32)?|proc|run|sbin|sys|usr|var\/(cache|lib|log|spool)|System|Library)(\/|$)/;
const HARMLESS_DEVICE = /^\/dev\/(null|zero|full|tty|std(in|out|err)|fd\/\d+|shm(\/.*)?)$/;
const IN_TEMP = /^(?:\/var)?\/tmp(?=$|\/+([^/]*))/;
/** Their links lead somewhere else for each process. */
const PER_PROCESS = /^\/(proc|dev\/(fd|std\w+))(\/|$)/;

/**
 * Anything goes in `scratch`: the task's private /tmp, caches, /dev/null and the like. Nothing may
 * be written in `protected` (.git and .agency), `secret` or `system`.
 */
export type Zone = 'workspace' | 'scratch' | 'protected' | 'secret' | 'system' | 'outside';

export interface ViewParts {
  spec: WorkspaceSpec;
  temp: string;
  cache: string;
  secrets: readonly string[];
}

/** The machine's paths as one task sees them. The file tools and the policy judge by this alone. */
export class View {
  #hooks?: string[];

  /** In lower case, since some file systems do not tell the two apart. */
  readonly #secrets: string[];

  constructor(private readonly parts: ViewParts) {
    this.#secrets = parts.secrets.map((path) => path.toLowerCase());
  }

  /** Resolves links and `..` as the kernel would. The path need not exist. `sandbox` says whose /tmp it is. */
  resolve(absolute: string, sandbox: Sandbox | undefined, followLast = true): string {
    const ownTmp = sandbox?.temp === '/tmp';
    let real = '/';
    let ahead = this.#names(absolute, ownTmp);
    for (let links = 0; ahead.length > 0; ) {
      const name = ahead.pop() as string;
      real = join(real, name);
      const target = followLast || ahead.length > 0 ? this.#linkAt(real) : undefined;
      if (target === undefined) continue;
      if (++links > MAX_LINKS) throw new Error(`${absolute} leads round in a circle of links.`);
      real = target.startsWith('/') ? '/' : dirname(real);
      ahead = [...ahead, ...this.#names(target, ownTmp)];
    }
    return real;
  }

  /** Where the server finds what the task sees at a real path. */
  onHost(real: string): string {
    const { root, worktree } = this.parts.spec;
    return worktree && !this.isBorrowed(real) ? moved(real, root, worktree.folder) : real;
  }

  isBorrowed(real: string): boolean {
    const { root, worktree } = this.parts.spec;
    return worktree?.borrowed.some((folder) => isWithin(join(root, folder), real)) ?? false;
  }

  zone(real: string): Zone {
    const { spec, temp, cache } = this.parts;
    const inside = isWithin(spec.root, real);
    if (isWithin(temp, real) || isWithin(cache, real)) return 'scratch';

    const [path, root] = [real.toLowerCase(), spec.root.toLowerCase()];
    if (this.#secrets.some((secret) => hides(secret, path, root))) return 'secret';
    if (PROTECTED.test(inside ? relative(spec.root, real) : real)) return 'protected';
    if (inside) return this.#holdsHooks(real) ? 'protected' : 'workspace';
    if (HARMLESS_DEVICE.test(real)) return 'scratch';
    return SYSTEM.test(real) ? 'system' : 'outside';
  }

  #holdsHooks(real: string): boolean {
    this.#hooks ??= hookFolders(this.parts.spec.root);
    return this.#hooks.some((folder) => isWithin(folder, real));
  }

  /** The last comes first. A path into a folder that the machine's /tmp has means that folder. */
  #names(path: string, ownTmp: boolean): string[] {
    const { temp } = this.parts;
    const [prefix, first] = (ownTmp && IN_TEMP.exec(path)) || [];
    const own = prefix && !(first && first !== '.' && isFolder(`${prefix}/${first}`));
    return (own ? temp + path.slice(prefix.length) : path).split('/').reverse();
  }

  #linkAt(real: string): string | undefined {
    if (PER_PROCESS.test(real)) return undefined;
    const host = this.onHost(real);
    // What the server may not look at, commands may not pass through either.
    return unlessUnreadable(() =>
      lstatSync(host, { throwIfNoEntry: false })?.isSymbolicLink() ? readlinkSync(host) : undefined,
    );
  }
}
