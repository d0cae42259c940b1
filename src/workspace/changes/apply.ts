import { rmdirSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { sameVersion } from '../../protocol/changes.ts';
import type { FileChange } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import { shareEventLoop } from '../../store/slices.ts';
import { removeEntry, replaceEntry } from '../file-writes.ts';
import { readEntry } from '../files.ts';

/** Whether the file in `root` is now as the change finds it, as it leaves it, or neither. */
export function progressOf(root: string, { path, before, after }: FileChange) {
  const current = readEntry(resolve(root, path), 'any')?.version ?? null;
  if (sameVersion(current, after)) return 'made';
  return sameVersion(current, before) ? 'due' : 'overtaken';
}

/**
 * Makes changes to the files in `root`, each only if the file is still as the change expects.
 * Folders that this empties go too, unless they were there before the time `since`.
 */
export async function applyChanges(
  blobs: Blobs,
  root: string,
  changes: readonly FileChange[],
  since: number,
): Promise<void> {
  for (const { path, before, after } of changes) {
    if (after) continue;
    await shareEventLoop();
    removeEntry(resolve(root, path), before?.hash);
    pruneFolders(dirname(resolve(root, path)), root, since);
  }
  for (const { path, before, after } of changes) {
    if (!after) continue;
    await shareEventLoop();
    replaceEntry(resolve(root, path), before?.hash, await blobs.get(after.hash), after.mode);
  }
}

function pruneFolders(folder: string, root: string, since: number): void {
  try {
    for (let at = folder; at !== root && statSync(at).birthtimeMs >= since; at = dirname(at)) {
      rmdirSync(at);
    }
  } catch {
    // It is not empty.
  }
}
