import { type Dirent, lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { MIB } from '../../protocol/limits.ts';
import { plural } from '../../protocol/text.ts';
import type { FileChange } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import { sha256 } from '../../store/hashes.ts';
import { modeOf, readFile } from '../files.ts';
import { IgnoreRules } from '../ignore-rules.ts';
import { diffTrees, type Entry, encodeTree, IGNORED } from './trees.ts';

const MAX_FILES = 300_000;
/** A file's content is kept while it fits one of these, so that large files cannot crowd out code. */
const QUOTAS = [
  { file: MIB / 8, total: 1024 * MIB },
  { file: 4 * MIB, total: 256 * MIB },
];
const SLICE_MS = 15;

/** What the last scan learned about a name. */
interface Known {
  entry: Entry;
  isFolder: boolean;
  /** Whether the ignore rules name it. Other names can be left out too. */
  byRule?: boolean;
  /** While this stays the same, so does a file's content. */
  stamp?: Pick<Stats, 'ino' | 'size' | 'ctimeMs'>;
  rules?: string;
  children?: Map<string, Known>;
}

/** Records the state of a folder's files in the blob store, reading only those that changed. */
export class Snapshots {
  #last?: Known;

  constructor(
    private readonly root: string,
    private readonly blobs: Blobs,
  ) {}

  /** Returns the hash of the root's tree. Nothing in `excluded` is looked at. */
  async take(excluded: readonly string[], signal?: AbortSignal, holder?: string): Promise<string> {
    const scan = new Scan(this.blobs, new Set(excluded), signal);
    const known = await scan.folder(this.root, IgnoreRules.around(this.root), this.#last);
    await scan.flush();
    this.#last = known;
    if (holder) await this.blobs.hold(holder, known.entry.hash);
    return known.entry.hash;
  }

  /** Takes a snapshot, and keeps for good the versions that differ from the held one, `before`. */
  async changesSince(
    before: string,
    excluded: readonly string[],
  ): Promise<{ snapshot: string; changes: FileChange[] }> {
    const snapshot = await this.take(excluded);
    return {
      snapshot,
      changes: await this.blobs.keep(await diffTrees(this.blobs, before, snapshot)),
    };
  }

  close(): void {
    this.#last = undefined;
  }
}

class Scan {
  readonly #unsaved = new Map<string, Buffer>();
  #files = 0;
  #keptBytes = 0;
  #sliceEnd = performance.now() + SLICE_MS;

  constructor(
    private readonly blobs: Blobs,
    private readonly excluded: ReadonlySet<string>,
    private readonly signal?: AbortSignal,
  ) {}

  async folder(path: string, inherited: IgnoreRules, last: Known | undefined): Promise<Known> {
    const listing = unlessUnreadable(() => readdirSync(path, { withFileTypes: true }));
    if (!listing) return { entry: IGNORED, isFolder: true };
    const hasRules = listing.some(({ name }) => name === '.gitignore');
    const rules = hasRules ? inherited.within(path) : inherited;
    const sameRules = last?.rules === rules.identity;

    const children = new Map<string, Known>();
    let changed = !last?.children;
    for (const item of listing) {
      if (performance.now() > this.#sliceEnd) await this.#pause();
      const itemPath = `${path}/${item.name}`;
      const isFolder = item.isDirectory();
      const old = last?.children?.get(item.name);
      const ignored =
        sameRules && old?.isFolder === isFolder ? old.byRule : rules.ignores(itemPath, isFolder);

      let known: Known;
      if (ignored || this.#skips(item, itemPath))
        known = { entry: IGNORED, isFolder, byRule: ignored };
      else if (isFolder) known = await this.folder(itemPath, rules, old);
      else known = this.#file(itemPath, old);
      children.set(item.name, known);
      changed ||= known.entry !== old?.entry;
    }

    const same = last && !changed && last.children?.size === children.size;
    const entry = same ? last.entry : this.#tree(children);
    return { entry, isFolder: true, rules: rules.identity, children };
  }

  async flush(): Promise<void> {
    await this.blobs.putAll(this.#unsaved);
    this.#unsaved.clear();
  }

  #skips(item: Dirent, path: string): boolean {
    const ordinary = item.isFile() || item.isDirectory() || item.isSymbolicLink();
    return !ordinary || item.name === '.git' || this.excluded.has(path);
  }

  #file(path: string, last: Known | undefined): Known {
    if (++this.#files > MAX_FILES) {
      const limit = `The project has over ${plural(MAX_FILES, 'file')} that are not ignored`;
      throw new Error(`${limit}. Start the task in a smaller folder, or extend .gitignore.`);
    }
    const known = unlessUnreadable((): Known => {
      const stats = lstatSync(path);
      const kept = QUOTAS.some(({ file, total }) => stats.size <= file && this.#keptBytes < total);
      if (kept) this.#keptBytes += stats.size;

      const { ino, size, ctimeMs } = stats;
      const old = last?.stamp;
      if (last && old?.ctimeMs === ctimeMs && old.size === size && old.ino === ino) return last;
      const entry = this.#version(path, stats, kept);
      return {
        entry,
        isFolder: false,
        stamp: isSettled(stats) ? { ino, size, ctimeMs } : undefined,
      };
    });
    return known ?? { entry: IGNORED, isFolder: false };
  }

  #version(path: string, stats: Stats, kept: boolean): Entry {
    const mode = modeOf(stats);
    if (!kept) return { hash: sha256(`${stats.size} ${stats.mtimeMs}`), mode, omitted: true };
    if (stats.isSymbolicLink()) return { hash: this.#keep(readlinkSync(path, 'buffer')), mode };
    const file = readFile(path);
    if (!file) throw new Error('The file has just been removed.');
    this.#unsaved.set(file.version.hash, file.content);
    return file.version;
  }

  #tree(children: Map<string, Known>): Entry {
    const tree = encodeTree([...children].map(([name, { entry }]) => [name, entry]));
    return { hash: this.#keep(tree), mode: 'folder' };
  }

  #keep(content: Buffer): string {
    const hash = sha256(content);
    this.#unsaved.set(hash, content);
    return hash;
  }

  /** Lets other tasks and clients have the event loop, and bounds what is held in memory. */
  async #pause(): Promise<void> {
    await this.flush();
    await setImmediate();
    this.signal?.throwIfAborted();
    this.#sliceEnd = performance.now() + SLICE_MS;
  }
}

/** File times tick coarsely, so a file that just changed can change again and keep its stamp. */
function isSettled({ ctimeMs }: Stats): boolean {
  const wholeSeconds = ctimeMs % 1000 === 0;
  return Date.now() - ctimeMs > (wholeSeconds ? 2000 : 50);
}

/** Files come and go during a scan, and some are not ours to read. */
function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
