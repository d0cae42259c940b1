import type { FileVersion } from '../protocol/tools.ts';

/** An ignored name is listed, so that a change to the ignore rules is not taken for a deletion. */
export type Entry = FileVersion | { mode: 'folder'; hash: string } | { mode: 'ignored'; hash: '' };

/** A folder's entries by name. The hash of the root's tree names the state of every file. */
export type Tree = [name: string, entry: Entry][];

/** A large folder is a list of smaller trees, so that one change rewrites little of it. */
export type StoredTree = Tree | { shards: string[] };

export function encodeTree(tree: StoredTree): Buffer {
  return Buffer.from(JSON.stringify(tree));
}

export function decodeTree(content: Buffer): StoredTree {
  return JSON.parse(String(content));
}
