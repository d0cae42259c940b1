import { lstatSync, readlinkSync, type Stats } from 'node:fs';
import { MIB } from '../../protocol/limits.ts';
import type { Draft } from '../../store/draft.ts';
import { newId, sha256 } from '../../store/hashes.ts';
import { SOURCE_BYTES } from '../../store/quota.ts';
import type { Entry } from '../../store/stored-trees.ts';
import { modeOf, readFile } from '../files.ts';
import type { Known } from './known.ts';

/** A scan reads a file while it fits one of these. Others are known by their size and time. */
const BUDGETS = [
  { file: SOURCE_BYTES, total: 1024 * MIB },
  { file: 4 * MIB, total: 256 * MIB },
];

/** Adds the files of one scan to its draft. */
export class FileReader {
  readonly #read = BUDGETS.map((budget) => ({ ...budget, spent: 0 }));

  constructor(
    private readonly draft: Draft | undefined,
    /** Contents to add although their files have not changed. */
    private readonly wanted: ReadonlySet<string> = new Set(),
  ) {}

  /** Throws if the file cannot be read. */
  look(path: string, hasWatch: boolean, byRule: boolean, last: Known | undefined): Known {
    const stats = lstatSync(path);
    const { ino, size, ctimeMs } = stats;
    const old = last?.stamp;
    const same = old?.ctimeMs === ctimeMs && old.size === size && old.ino === ino;
    const current = last && same && !this.wanted.has(last.entry.hash);
    // A watch reports only one of a file's names.
    const watched = hasWatch && stats.nlink === 1;
    if (current && last.watched === watched && last.byRule === byRule) return last;
    return {
      entry: current ? last.entry : this.#version(path, stats),
      isFolder: false,
      byRule,
      watched,
      stamp: same ? old : isSettled(stats) ? { ino, size, ctimeMs } : undefined,
    };
  }

  #version(path: string, stats: Stats): Entry {
    const mode = modeOf(stats);
    if (!this.draft) return { hash: newId(), mode };
    const budget = this.#read.find(({ file }) => stats.size <= file);
    if (!budget || budget.spent >= budget.total) {
      return { hash: sha256(`${stats.size} ${stats.mtimeMs}`), mode, omitted: true };
    }
    budget.spent += stats.size;
    if (stats.isSymbolicLink())
      return { hash: this.draft.addFile(readlinkSync(path, 'buffer')), mode };
    const file = readFile(path);
    if (!file) throw new Error('The file has just been removed.');
    this.draft.addFile(file.content, file.version.hash);
    return file.version;
  }
}

/** File times tick coarsely, so a file that just changed can change again and keep its stamp. */
function isSettled({ ctimeMs }: Stats): boolean {
  const wholeSeconds = ctimeMs % 1000 === 0;
  return Date.now() - ctimeMs > (wholeSeconds ? 2000 : 50);
}
