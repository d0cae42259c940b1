import type { FileChange, FileVersion } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import { shareEventLoop } from '../../store/slices.ts';
import { decodeTree, type Entry, type StoredTree, type Tree } from '../../store/stored-trees.ts';

export const IGNORED: Entry = { mode: 'ignored', hash: '' };

export function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

/** What differs between two snapshots. Only folders that differ are opened. */
export async function diffTrees(
  blobs: Blobs,
  from: string | undefined,
  to: string | undefined,
  prefix = '',
): Promise<FileChange[]> {
  if (from === to) return [];
  const [first, second] = [await load(blobs, from), await load(blobs, to)];
  const olds = new Map(await entriesOf(blobs, first, second));
  const news = new Map(await entriesOf(blobs, second, first));

  const changes: FileChange[][] = [];
  for (const name of [...new Set([...olds.keys(), ...news.keys()])].sort()) {
    const [old, next] = [olds.get(name), news.get(name)];
    if (old?.mode === 'ignored' || next?.mode === 'ignored' || sameEntry(old, next)) continue;

    const path = prefix + name;
    const [before, after] = [asFile(old), asFile(next)];
    if (before || after) changes.push([{ path, before, after }]);
    changes.push(await diffTrees(blobs, folderHash(old), folderHash(next), `${path}/`));
  }
  return changes.flat();
}

export async function readTree(blobs: Blobs, hash: string): Promise<Tree> {
  return entriesOf(blobs, await load(blobs, hash));
}

async function load(blobs: Blobs, hash: string | undefined): Promise<StoredTree> {
  await shareEventLoop();
  return hash ? decodeTree(await blobs.get(hash)) : [];
}

/** Leaves out the shards that `other` has too. */
async function entriesOf(blobs: Blobs, tree: StoredTree, other: StoredTree = []): Promise<Tree> {
  if (!('shards' in tree)) return tree;
  const shared = new Set('shards' in other ? other.shards : []);
  const parts: Tree[] = [];
  for (const shard of tree.shards) if (!shared.has(shard)) parts.push(await readTree(blobs, shard));
  return parts.flat();
}

function asFile(entry: Entry | undefined): FileVersion | null {
  return !entry || entry.mode === 'folder' || entry.mode === 'ignored' ? null : entry;
}

function folderHash(entry: Entry | undefined): string | undefined {
  return entry?.mode === 'folder' ? entry.hash : undefined;
}
