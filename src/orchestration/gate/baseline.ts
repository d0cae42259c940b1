import { isAbsolute } from 'node:path';
import { inverted, isKept, netChanges } from '../../protocol/changes.ts';
import type { WorkspaceSpec } from '../../protocol/task.ts';
import type { TeamStore } from '../../store/store.ts';
import { applyChanges } from '../../workspace/changes/apply.ts';
import { changesOf } from '../history.ts';
import type { Runtime } from '../runtime.ts';
import type { TaskState } from '../task-state.ts';

export function baselineId(taskId: string): string {
  return `${taskId}-baseline`;
}

/**
 * A copy of the project without the task's changes. It is made only once a check has failed, so a
 * task that passes never waits for a second run of its tests.
 */
export async function makeBaseline(
  { workspaces }: Runtime,
  team: TeamStore,
  { spec, record }: TaskState,
): Promise<WorkspaceSpec> {
  const { planReplay } = await import('../../workspace/changes/replay.ts');
  const worktree = await workspaces.copy(spec.workspace, 'scratch', baselineId(record.task_id));
  const made = netChanges(await changesOf(team, record.task_id));
  const inside = made.filter((change) => !isAbsolute(change.path) && isKept(change));
  const { changes } = await planReplay(team.blobs, worktree.folder, inverted(inside));
  await applyChanges(team.blobs, worktree.folder, changes, 0);
  return { ...spec.workspace, worktree };
}
