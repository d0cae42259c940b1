import { takeTurn } from '../agents/turn.ts';
import type { EventDraft } from '../protocol/events.ts';
import type { ApprovalDraft, TaskAgent } from '../protocol/task.ts';
import { isFolder } from '../workspace/paths.ts';
import { type Action, fail, type LastDraft } from './actions.ts';
import { noticesOfWaiting } from './ancestry.ts';
import { approvalRequired } from './approvals.ts';
import { callTool, recoverOpenCall, stopProcesses, workspaceOf } from './calls.ts';
import { baselineId } from './gate/baseline.ts';
import { changedPaths } from './gate/checks.ts';
import { gatherEvidence } from './gate/evidence.ts';
import { verdictOn } from './gate/verdict.ts';
import { requestCancel } from './lifecycle.ts';
import { keysQuestion } from './lost-keys.ts';
import { clearWorktree } from './replays/worktrees.ts';
import { type Drive, jobFor } from './runtime.ts';
import { conversationOf, type OpenCall } from './task-state.ts';

/** A quicker reply should not have to share the processor. */
const THINKING_MS = 250;

/** Carries out one action, and puts what came of it in the log. */
export async function perform(
  action: Exclude<Action, { kind: 'rest' | 'sleep' }>,
  drive: Drive,
): Promise<void> {
  const { runtime, team, journal } = drive;
  switch (action.kind) {
    case 'append':
      return journal.commit(action.drafts);
    case 'ask_person':
      return ask(action.approval, drive);
    case 'call_model':
      return callModel(action.agent, drive);
    case 'call_tool':
      return startCall(action.open, drive);
    case 'recover_call':
      return recoverOpenCall(action.open, action.intent, drive);
    case 'judge_checks': {
      // What was found may call for more checks.
      if (await stopProcesses(drive)) return;
      const { state } = journal;
      return journal.commit([verdictOn(state, action.step, await gatherEvidence(team, state))]);
    }
    case 'stop_children':
      for (const child of journal.state.openChildren) {
        await requestCancel(runtime, team, child, 'Its parent task ended.');
      }
      return;
    case 'finish':
      return finish(action.draft, drive);
  }
}

async function ask(approval: ApprovalDraft, drive: Drive): Promise<void> {
  const { team, journal } = drive;
  // A waiting task holds no processes. If the log has moved by their end, it decides again.
  if (await stopProcesses(drive)) return;
  const notices = await noticesOfWaiting(team, journal.state.record);
  await journal.commit([approvalRequired(approval)], ...notices);
}

function askForKeys(drive: Drive): Promise<void> {
  const { spec, record } = drive.journal.state;
  return ask(keysQuestion(record.task_id, drive.runtime.keyring.lacks(spec)), drive);
}

async function callModel(agent: TaskAgent, drive: Drive): Promise<void> {
  const { runtime, team, journal, signal } = drive;
  const { spec, record } = journal.state;
  const { task_id, trace_id } = record;
  const credentials = runtime.keyring.get(task_id, spec);
  if (!credentials) return askForKeys(drive);

  // The time that the model takes to think can go to the first snapshot.
  const mayRunCommands = spec.role !== 'reader' && record.model_calls === 0;
  const prepare = () => workspaceOf(drive, journal.state).capture.prepare(signal);
  const preparing = mayRunCommands ? setTimeout(prepare, THINKING_MS) : undefined;

  const drafts = await takeTurn(agent, conversationOf(journal.state, agent.id), {
    tools: runtime.tools.offers(agent.tools, spec.role),
    cacheKey: task_id,
    credentials,
    signal,
    models: runtime.models,
    onText(text) {
      const time = new Date(runtime.now()).toISOString();
      team.log.announce({ task_id, type: 'message.delta', time, trace_id, agent: agent.id, text });
    },
  }).finally(() => clearTimeout(preparing));
  await journal.record(drafts);
}

async function startCall(open: OpenCall, drive: Drive): Promise<void> {
  const { runtime, journal } = drive;
  const { spec, record } = journal.state;
  const { directory, openings } = spec.workspace;
  const needsFolder = open.purpose !== 'apply';
  if (needsFolder && !isFolder(directory)) {
    return perform(fail(`The task's folder is gone: ${directory}`), drive);
  }
  // Without the keys, they could not be masked, nor passed variables given.
  const needsKeys = open.agent || openings?.pass_env.length;
  if (needsKeys && !runtime.keyring.get(record.task_id, spec)) return askForKeys(drive);

  // Nothing that an agent left running may take part in a check.
  if (!open.agent) await stopProcesses(drive);
  if (journal.state.ending) return;
  const question = await callTool(open, drive);
  if (question) await ask({ kind: 'tool', ...question }, drive);
}

/** A child's end and its parent's wake-up commit together. */
async function finish(draft: LastDraft, drive: Drive): Promise<void> {
  const { runtime, team, journal } = drive;
  if (await stopProcesses(drive)) return;
  const { spec, record } = journal.state;
  const { task_id: child_id, parent_id } = record;
  const { worktree } = spec.workspace;
  const paths = changedPaths(journal.state);
  await runtime.workspaces.discard(team, child_id);
  // A crash can have left one behind.
  if (spec.checks.length > 0) await runtime.workspaces.discard(team, baselineId(child_id));

  const parent = parent_id ? await team.records.get(parent_id) : undefined;
  const status =
    draft.type === 'task.succeeded' ? 'succeeded' : (journal.state.ending?.status ?? 'failed');
  const notice: EventDraft = {
    type: 'child.finished',
    child_id,
    status,
    summary: draft.summary,
    paths,
  };
  await journal.commit([draft], ...(parent ? [{ to: parent, drafts: [notice] }] : []));

  runtime.keyring.forget(child_id);
  if (parent) runtime.queue.enqueue({ ...jobFor(team, parent), urgent: status === 'cancelled' });
  else if (worktree && paths.length === 0) await clearWorktree(runtime, team, worktree);
}
