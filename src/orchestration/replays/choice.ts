import { resolve } from 'node:path';
import { isKept, isOwnChange, netChanges } from '../../protocol/changes.ts';
import { AgencyError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/methods.ts';
import type { FileChange } from '../../protocol/tools.ts';
import { isWithin } from '../../workspace/paths.ts';

const NOT_THE_TASKS = 'It changed while the task ran, but probably not by its doing.';

/** Sorts changes into those that an undo or a merge takes, and the files that it leaves, with why. */
export function choose(source: FileChange[], root: string, { keep, all }: Input<'task.undo'>) {
  const counted = netChanges(all ? source : source.filter(isOwnChange));
  const holds = (kept: string) => (change: FileChange) =>
    isWithin(kept, resolve(root, change.path));
  const stray = keep.find((path) => !source.some(holds(path)));
  if (stray) throw new AgencyError('invalid', `There is no change at ${stray} to leave out.`);

  const reasons = new Map(netChanges(source).map(({ path }) => [path, NOT_THE_TASKS]));
  for (const { path } of counted) reasons.delete(path);
  for (const change of counted) {
    if (!isKept(change)) reasons.set(change.path, 'It was too large to be kept, or is too old.');
    if (keep.some((path) => holds(path)(change))) reasons.set(change.path, 'As you asked.');
  }
  return {
    chosen: counted.filter(({ path }) => !reasons.has(path)),
    left: [...reasons].map(([path, reason]) => ({ path, reason })),
  };
}
