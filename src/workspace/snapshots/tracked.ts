import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { gitFolders, readIfFile } from '../git-folders.ts';
import { unlessUnreadable } from '../paths.ts';

const HASH_BYTES = [20, 32];
const MAX_PATH_BYTES = 0xfff;

/**
 * The files that git tracks, and the folders that lead to them. Each index is read as data,
 * since a repository's config can make git start programs.
 */
export class Tracked {
  readonly #repositories = new Map<string, { stamp?: string; paths: Set<string> }>();

  /** Learns of the checkout at `top`. */
  add(top: string): void {
    if (!this.#repositories.has(top)) this.#read(top);
  }

  has(path: string): boolean {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      if (this.#repositories.get(path.slice(0, end))?.paths.has(path.slice(end + 1))) return true;
    }
    return false;
  }

  /** Returns the paths that have become tracked. */
  refresh(): string[] {
    return [...this.#repositories.keys()].flatMap((top) => this.#read(top));
  }

  #read(top: string): string[] {
    const { own } = gitFolders(top);
    const stats = unlessUnreadable(() => statSync(join(own, 'index'), { throwIfNoEntry: false }));
    const stamp = stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    const last = this.#repositories.get(top);
    if (last && last.stamp === stamp) return [];

    const paths = new Set<string>();
    // A split index has most of its entries in a second file.
    const files = unlessUnreadable(() => readdirSync(own)) ?? [];
    for (const file of files.filter((name) => /^(index$|sharedindex\.)/.test(name))) {
      for (let path of pathsInIndex(readIfFile(join(own, file)))) {
        for (; path && !paths.has(path); path = path.slice(0, Math.max(0, path.lastIndexOf('/')))) {
          paths.add(path);
        }
      }
    }
    this.#repositories.set(top, { stamp, paths });
    return [...paths].filter((path) => !last?.paths.has(path)).map((path) => `${top}/${path}`);
  }
}

/** An index does not say how long its hashes are, but only one length makes sense of it. */
function pathsInIndex(index: Buffer | undefined): string[] {
  if (index?.toString('latin1', 0, 4) !== 'DIRC') return [];
  for (const hashBytes of HASH_BYTES) {
    const paths = unlessUnreadable(() => parse(index, hashBytes));
    if (paths) return paths;
  }
  return [];
}

/** Reads versions 2 to 4 of the format that `man gitformat-index` describes. */
function parse(index: Buffer, hashBytes: number): string[] | undefined {
  const [STAT_BYTES, EXTENDED] = [40, 0x4000];
  const compressed = index.readUInt32BE(4) === 4;
  const path = Buffer.alloc(MAX_PATH_BYTES);
  const paths: string[] = [];
  for (let start = 12, left = index.readUInt32BE(8); left > 0; left--) {
    const flags = index.readUInt16BE(start + STAT_BYTES + hashBytes);
    const length = flags & MAX_PATH_BYTES;
    let at = start + STAT_BYTES + hashBytes + (flags & EXTENDED ? 4 : 2);
    // Version 4 has a number here, then only the part that differs from the last path.
    if (compressed) while (index.readUInt8(at++) & 0x80);
    const end = index.indexOf(0, at);
    const shared = length - (end - at);
    if (end < 0 || shared < 0 || (shared > 0 && !compressed)) return undefined;
    if (compressed) index.copy(path, shared, at, end);
    paths.push(compressed ? path.toString('utf8', 0, length) : index.toString('utf8', at, end));
    start = compressed ? end + 1 : start + ((end - start + 8) & ~7);
  }
  return paths;
}
