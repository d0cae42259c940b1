import { resolve } from 'node:path';
import { isFinished } from '../../protocol/task-record.ts';
import type { TeamStore } from '../../store/store.ts';
import { loadState } from '../carry-over.ts';
import type { TaskState } from '../task-state.ts';
import { Claims } from './claims.ts';

/** Whether a job that wants this file must give way to a sibling. */
export async function isHeldByAnother(
  team: TeamStore,
  job: TaskState,
  path: string,
): Promise<boolean> {
  const { root_id, parent_id, task_id } = job.record;
  if (!job.spec.assignment || hasClaim(job, path)) return false;
  for (const other of await team.records.tree(root_id)) {
    const isSibling = other.job && other.parent_id === parent_id && other.task_id !== task_id;
    if (!isSibling || isFinished(other.status)) continue;
    if (hasClaim(await loadState(team.log, other.task_id), path)) return true;
  }
  return false;
}

/** A job holds the files that it was given, and those that it has changed, until it ends. */
function hasClaim({ spec, ledger, calls, ending }: TaskState, path: string): boolean {
  const intent = calls[0]?.intent;
  const isWriting = intent?.kind === 'write' && intent.changes.some((each) => each.path === path);
  const given = new Claims(spec.assignment?.files ?? []).touch(resolve(spec.workspace.root, path));
  return !ending && (given || isWriting || ledger.changed.has(path));
}
