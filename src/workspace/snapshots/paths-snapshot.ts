import { dirname } from 'node:path';
import type { FileChange } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { Draft } from '../../store/draft.ts';
import type { Tree } from '../../store/stored-trees.ts';
import { isWithin } from '../paths.ts';
import { Scan, TooManyFiles } from './scan.ts';
import { diffTrees, readTree } from './trees.ts';

export const MAX_PATH_FILES = 20_000;

/**
 * Records the files at and under some real, absolute paths, which need not exist. Only `excluded`
 * is left out. `holder` then holds the snapshot. Returns nothing if there are too many files.
 */
export function snapshotPaths(
  blobs: Blobs,
  paths: readonly string[],
  excluded: readonly string[],
  holder: string,
  signal?: AbortSignal,
): Promise<string | undefined> {
  return withDraft(blobs, async (draft) => {
    const snapshot = await record(draft, paths, excluded, signal);
    await blobs.hold(holder, snapshot);
    return snapshot;
  });
}

/**
 * What has changed at the paths of a held snapshot, by absolute path.
 * Returns nothing if there are now too many files.
 */
export function changesAtPaths(
  blobs: Blobs,
  before: string,
  excluded: readonly string[],
): Promise<FileChange[] | undefined> {
  return withDraft(blobs, async (draft) => {
    const paths = (await readTree(blobs, before)).map(([path]) => path);
    return blobs.keep(await diffTrees(blobs, before, await record(draft, paths, excluded)));
  });
}

/** The top tree's names are the paths. One that does not exist is listed as an empty folder. */
async function record(
  draft: Draft,
  paths: readonly string[],
  excluded: readonly string[],
  signal?: AbortSignal,
): Promise<string> {
  const scan = new Scan({ draft, signal, excluded: new Set(excluded), maxFiles: MAX_PATH_FILES });
  const given = new Set(paths);
  const tree: Tree = [];
  for (const path of [...given].sort()) {
    if (hasAncestorIn(given, path) || excluded.some((hidden) => isWithin(hidden, path))) continue;
    const known = await scan.anything(path);
    tree.push([path, known?.entry ?? { mode: 'folder', hash: draft.addTree([]) }]);
  }
  const snapshot = draft.addTree(tree);
  await draft.finish(snapshot);
  return snapshot;
}

function hasAncestorIn(paths: ReadonlySet<string>, path: string): boolean {
  const parent = dirname(path);
  return parent !== path && (paths.has(parent) || hasAncestorIn(paths, parent));
}

async function withDraft<Result>(
  blobs: Blobs,
  use: (draft: Draft) => Promise<Result>,
): Promise<Result | undefined> {
  const draft = blobs.draft();
  try {
    return await use(draft);
  } catch (error) {
    if (error instanceof TooManyFiles) return undefined;
    throw error;
  } finally {
    draft.close();
  }
}
