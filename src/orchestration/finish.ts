import type { EventDraft } from '../protocol/events.ts';
import { addSpend, NOTHING_SPENT } from '../protocol/spend.ts';
import { bequestOf } from '../tools/ledger.ts';
import type { LastDraft } from './actions.ts';
import { stopProcesses } from './calls.ts';
import { baselineId } from './gate/baseline.ts';
import { changedPaths } from './gate/checks.ts';
import { clearWorktree } from './replays/worktrees.ts';
import { type Drive, ticketFor } from './runtime.ts';
import type { TaskState } from './task-state.ts';

/** A child's end and its parent's wake-up commit together. */
export async function finishTask(draft: LastDraft, drive: Drive): Promise<void> {
  const { runtime, team, journal } = drive;
  if (await stopProcesses(drive)) return;
  const { state } = journal;
  const { task_id, parent_id } = state.record;
  const { checks, workspace } = state.spec;
  await runtime.workspaces.discard(team, task_id);
  // A crash can have left one behind.
  if (checks.length > 0) await runtime.workspaces.discard(team, baselineId(task_id));

  const parent = parent_id ? await team.records.get(parent_id) : undefined;
  const notices = parent ? [{ to: parent, drafts: [noticeOf(draft, state)] }] : [];
  await journal.commit([draft], ...notices);

  runtime.keyring.forget(task_id);
  runtime.queue.forget(task_id);
  if (parent) {
    runtime.queue.enqueue({ ...ticketFor(team, parent), urgent: draft.type === 'task.cancelled' });
  } else if (workspace.worktree && changedPaths(state).length === 0) {
    await clearWorktree(runtime, team, workspace.worktree);
  }
}

function noticeOf(draft: LastDraft, state: TaskState): EventDraft {
  const { record, ending, lastStep, ledger, workMs } = state;
  // Another child numbers its logs as its parent does.
  const { logs = {}, in_doubt } = record.job ? bequestOf(ledger) : {};
  return {
    type: 'child.finished',
    child_id: record.task_id,
    status: ending?.status ?? 'succeeded',
    // A job's result is not cut to the length of a summary.
    summary: (record.job && !ending && lastStep?.summary) || draft.summary,
    outcome: lastStep?.outcome,
    failure: ending?.failure,
    contested: ending?.contested,
    changed: [...ledger.changed.values()],
    ledger: { logs, in_doubt },
    spend: addSpend(NOTHING_SPENT, record),
    work_ms: workMs,
  };
}
