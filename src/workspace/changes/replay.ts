import { resolve } from 'node:path';
import { sameVersion } from '../../protocol/changes.ts';
import { messageOf } from '../../protocol/errors.ts';
import { rebaseContent } from '../../protocol/merge.ts';
import type { FileChange, FileVersion } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import { shareEventLoop } from '../../store/slices.ts';
import { readEntry } from '../files.ts';

export interface Replay {
  /** From each file as it is now. `merged` ones hold other people's changes too. */
  changes: (FileChange & { merged: boolean })[];
  conflicts: { path: string; reason: string }[];
}

/**
 * Works out what it takes to make `changes` to the files in `root`, around what others have changed
 * since. Nothing is written there. What is already made is skipped.
 */
export async function planReplay(
  blobs: Blobs,
  root: string,
  changes: readonly FileChange[],
): Promise<Replay> {
  const byPath = new Map<string, FileChange[]>();
  for (const change of changes)
    byPath.set(change.path, [...(byPath.get(change.path) ?? []), change]);
  // A file may be making way for a folder, or a folder for a file.
  const leaving = new Set(
    [...byPath].flatMap(([path, runs]) => (runs.at(-1)?.after ? [] : resolve(root, path))),
  );

  const replay: Replay = { changes: [], conflicts: [] };
  for (const path of [...byPath.keys()].sort()) {
    await shareEventLoop();
    const runs = byPath.get(path) ?? [];
    try {
      const current = readEntry(resolve(root, path), leaving);
      const before = current?.version ?? null;
      const goal = runs.at(-1)?.after ?? null;
      if (sameVersion(before, goal)) continue;
      // What is about to be replaced is stored first, so that this can be taken back too.
      if (current) await blobs.put(current.content);

      let after = before;
      for (const change of runs) after = await rebase(blobs, change, after);
      const doubt = runs.find((change) => change.doubt)?.doubt;
      const merged = !sameVersion(after, goal) || runs.length > 1;
      if (!sameVersion(before, after)) replay.changes.push({ path, before, after, doubt, merged });
    } catch (error) {
      replay.conflicts.push({ path, reason: messageOf(error) });
    }
  }
  return replay;
}

async function rebase(
  blobs: Blobs,
  { before, after }: FileChange,
  current: FileVersion | null,
): Promise<FileVersion | null> {
  if (sameVersion(current, before) || sameVersion(current, after)) return after;
  const load = async (version: FileVersion | null) =>
    version && { mode: version.mode, bytes: await blobs.get(version.hash) };
  const change = { before: await load(before), after: await load(after) };
  const next = rebaseContent(await load(current), change);
  return next && { hash: await blobs.put(next.bytes), mode: next.mode as FileVersion['mode'] };
}
