import { loadState } from '../orchestration/carry-over.ts';
import { changedPaths } from '../orchestration/gate/checks.ts';
import { awaitEnd, cancellation, requestStop, submit } from '../orchestration/lifecycle.ts';
import { submitInWorktree } from '../orchestration/replays/worktrees.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { TaskEvent } from '../protocol/events.ts';
import type { Input, NewTask } from '../protocol/methods.ts';
import type { TaskRecord } from '../protocol/task.ts';
import { isFinished } from '../protocol/task-record.ts';
import { shortId } from '../protocol/text.ts';
import { retryKey } from '../store/task-records.ts';
import type { Caller } from '../store/tokens.ts';
import { isFolder } from '../workspace/paths.ts';
import { type Host, planTask } from './intake.ts';

/** Starts a task that goes on where `task` stopped, with today's config and a new budget. */
export async function retryTask(
  task: TaskRecord,
  { task_id: _, note, ...changes }: Input<'task.retry'>,
  caller: Caller,
  runtime: Runtime,
  host: Host,
): Promise<TaskEvent> {
  const team = runtime.store.team(caller.teamId);
  const { task_id, trace_id } = task;
  demandRetryable(task, await team.records.retryOf(task_id));
  const earlier = await team.log.spec(task_id);
  const { goal, priority, role, workspace, asked } = earlier;
  const { directory, worktree } = workspace;
  const request: NewTask = {
    ...{ goal, priority, role, directory, pipeline: task.pipeline, worktree: Boolean(worktree) },
    ...changes,
    model: changes.model ?? asked.model,
    budget: { ...asked.budget, ...changes.budget },
  };
  // Before the cancel, so that a mistake in the request stops nothing.
  const planned = await planTask(request, caller, runtime, host, { ...earlier, note });

  await requestStop(runtime, team, task_id, cancellation(`Retried by ${caller.user}.`));
  const ended = await awaitEnd(team, task_id);
  demandRetryable(ended);
  if (!isFinished(ended.status)) {
    throw new AgencyError('conflict', `Task ${shortId(task_id)} is still stopping. Try again.`);
  }

  // Once its changes are undone, merged or gone, its agents remember files that are not there.
  // A copy without changes is never kept, since the task's end is removing it.
  const usesCopy = worktree && changedPaths(await loadState(team.log, task_id)).length > 0;
  const lost = usesCopy && !isFolder(worktree.folder);
  const carries_on = !lost && (await team.records.about(task_id)).length === 0;
  const kept = carries_on && usesCopy ? worktree : undefined;
  const spec = {
    ...planned.spec,
    workspace: { ...planned.spec.workspace, worktree: kept },
    ...{ retry_of: task_id, carries_on, has_changes: carries_on && ended.has_changes },
  };
  const submission = { ...planned, spec, traceId: trace_id, idempotencyKey: retryKey(task_id) };
  return (worktree && !kept ? submitInWorktree : submit)(runtime, team, submission);
}

function demandRetryable(
  { task_id, status, parent_id, root_id, subject_id }: TaskRecord,
  retry?: TaskRecord,
) {
  const id = shortId(task_id);
  const fault = [
    parent_id && `Task ${id} is part of ${shortId(root_id)}. Retry that.`,
    subject_id && `Task ${id} is an undo or a merge. Run that command again.`,
    status === 'succeeded' && `Task ${id} has succeeded. Start another with: agency run`,
    retry && `Task ${id} has been retried already, as ${shortId(retry.task_id)}. Retry that.`,
  ].find(Boolean);
  if (fault) throw new AgencyError('conflict', fault);
}
