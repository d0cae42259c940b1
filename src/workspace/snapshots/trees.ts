import type { FileChange, FileVersion } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';

/** An ignored name is listed, so that a change to the ignore rules is not taken for a deletion. */
export type Entry = FileVersion | { mode: 'folder'; hash: string } | { mode: 'ignored'; hash: '' };

/** A folder's entries by name, stored as a blob. The root's hash names the state of every file. */
export type Tree = [name: string, entry: Entry][];

export const IGNORED: Entry = { mode: 'ignored', hash: '' };

export function encodeTree(tree: Tree): Buffer {
  return Buffer.from(JSON.stringify(tree));
}

/** What differs between two snapshots. Only folders that differ are opened. */
export async function diffTrees(
  blobs: Blobs,
  from: string | undefined,
  to: string | undefined,
  prefix = '',
): Promise<FileChange[]> {
  if (from === to) return [];
  const load = async (hash: string | undefined) =>
    new Map(hash ? (JSON.parse(String(await blobs.get(hash))) as Tree) : []);
  const [olds, news] = [await load(from), await load(to)];

  const changes: FileChange[][] = [];
  for (const name of new Set([...olds.keys(), ...news.keys()])) {
    const [old, next] = [olds.get(name), news.get(name)];
    if (old?.mode === 'ignored' || next?.mode === 'ignored') continue;
    if (old?.hash === next?.hash && old?.mode === next?.mode) continue;

    const path = prefix + name;
    const [before, after] = [asFile(old), asFile(next)];
    if (before || after) changes.push([{ path, before, after }]);
    changes.push(await diffTrees(blobs, folderHash(old), folderHash(next), `${path}/`));
  }
  return changes.flat();
}

function asFile(entry: Entry | undefined): FileVersion | null {
  return !entry || entry.mode === 'folder' || entry.mode === 'ignored' ? null : entry;
}

function folderHash(entry: Entry | undefined): string | undefined {
  return entry?.mode === 'folder' ? entry.hash : undefined;
}
