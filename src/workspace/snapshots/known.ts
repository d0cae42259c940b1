import type { Stats } from 'node:fs';
import type { Blobs } from '../../store/blobs.ts';
import type { Draft } from '../../store/draft.ts';
import { newId } from '../../store/hashes.ts';
import { shareEventLoop } from '../../store/slices.ts';
import type { Entry, Tree } from '../../store/stored-trees.ts';
import { IGNORED, readTree } from './trees.ts';

const SHARDS = 256;
const MAX_UNSHARDED = 2000;

/** What a scan learned about a name. */
export interface Known {
  entry: Entry;
  isFolder: boolean;
  /** Whether the ignore rules name it. It may be covered all the same, or left out without them. */
  byRule?: boolean;
  /** Whether a change to it will be reported. If not, each scan must look. */
  watched: boolean;
  /** While this stays the same, so does a file's content. */
  stamp?: Pick<Stats, 'ino' | 'size' | 'ctimeMs'>;
  inside?: Inside;
}

export interface Inside {
  children: Map<string, Known>;
  /** The identity of the ignore rules that apply here. */
  rules?: string;
  /** The names that are not watched, or that hold something that is not. */
  unwatched: Set<string>;
  files: number;
  shards?: string[];
}

export function filesIn(known: Known | undefined): number {
  return known?.inside?.files ?? (known && known.entry !== IGNORED ? 1 : 0);
}

/** Stores a folder's tree. Of a large one, only the shards with a `changed` name are new. */
export async function storeFolder(
  draft: Draft | undefined,
  inside: Inside,
  changed: string[],
): Promise<Entry> {
  if (!draft) return { mode: 'folder', hash: newId() };
  const { children, shards: last } = inside;
  const treeOf = (names: string[]): Tree =>
    names.sort().map((name) => [name, children.get(name)?.entry ?? IGNORED]);
  if (children.size <= MAX_UNSHARDED) {
    inside.shards = undefined;
    return { mode: 'folder', hash: draft.addTree(treeOf([...children.keys()])) };
  }

  const stale = last ? changed.map(shardOf) : Array.from({ length: SHARDS }, (_, index) => index);
  const names = new Map(stale.map((shard) => [shard, [] as string[]]));
  for (const name of children.keys()) names.get(shardOf(name))?.push(name);
  inside.shards = [...(last ?? [])];
  for (const [shard, group] of names) {
    await shareEventLoop();
    inside.shards[shard] = draft.addTree(treeOf(group));
  }
  return { mode: 'folder', hash: draft.addTree({ shards: inside.shards }) };
}

function shardOf(name: string): number {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x01000193);
  return (hash >>> 8) % SHARDS;
}

/** Which names a stored snapshot covers. All else about them is left for a scan to learn. */
export async function recall(blobs: Blobs, snapshot: string): Promise<Known> {
  const unread: Known = { entry: { mode: 'folder', hash: '' }, isFolder: false, watched: false };
  const children = new Map<string, Known>();
  for (const [name, { mode, hash }] of await readTree(blobs, snapshot)) {
    if (mode !== 'ignored')
      children.set(name, mode === 'folder' ? await recall(blobs, hash) : unread);
  }
  const files = [...children.values()].reduce((sum, child) => sum + filesIn(child), 0);
  return { ...unread, isFolder: true, inside: { children, unwatched: new Set(), files } };
}
