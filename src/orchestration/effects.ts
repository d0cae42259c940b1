import { takeTurn } from '../agents/turn.ts';
import type { ApprovalDraft, TaskAgent, TaskSpec } from '../protocol/task.ts';
import { isFolder } from '../workspace/paths.ts';
import { type Action, fail } from './actions.ts';
import { noticesOfWaiting } from './ancestry.ts';
import { approvalRequired } from './approvals.ts';
import { exhaustedBudget } from './budgets.ts';
import { callTool, recoverOpenCall, stopProcesses, workspaceOf } from './calls.ts';
import { finishTask } from './finish.ts';
import { gatherEvidence } from './gate/evidence.ts';
import { verdictOn } from './gate/verdict.ts';
import { startJobs } from './jobs/start.ts';
import { patienceAfter } from './jobs/timeout.ts';
import { keyOwnerOf } from './keyring.ts';
import { cancellation, requestStop } from './lifecycle.ts';
import { keysQuestion } from './lost-keys.ts';
import { briefAgent, questionAt } from './pipelines/prompting.ts';
import { isProjects } from './requests.ts';
import type { Drive } from './runtime.ts';
import { conversationOf, type OpenCall } from './task-state.ts';

/** A quicker reply should not have to share the processor. */
const THINKING_MS = 250;

/** Carries out one action, and puts what came of it in the log. */
export async function perform(
  action: Exclude<Action, { kind: 'rest' | 'sleep' }>,
  drive: Drive,
): Promise<void> {
  const { runtime, team, journal } = drive;
  const { spec, record } = journal.state;
  if (needsKeys(action, spec) && !runtime.keyring.get(record, spec)) {
    return ask(keysQuestion(keyOwnerOf(record), runtime.keyring.lacks(spec)), drive);
  }
  switch (action.kind) {
    case 'append':
      return journal.commit(action.drafts);
    case 'ask_person':
      return ask(action.approval, drive);
    case 'open_gate':
      return ask(await questionAt(action.step, drive), drive);
    case 'brief_agent':
      return briefAgent(action.step, drive);
    case 'start_jobs':
      return startJobs(action.jobs, drive);
    case 'call_model':
      return callModel(action.agent, drive);
    case 'answer_from_index':
      return (await import('./answers/responder.ts')).answerFromIndex(action, drive);
    case 'consult_cache':
      return (await import('./answers/cache.ts')).consultCache(drive);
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
        await requestStop(runtime, team, child, cancellation('Its parent task ended.'));
      }
      return;
    case 'finish':
      if (journal.state.cache)
        await (await import('./answers/cache.ts')).keepAnswer(action.draft, drive);
      return finishTask(action.draft, drive);
  }
}

async function ask(approval: ApprovalDraft, drive: Drive): Promise<void> {
  const { team, journal } = drive;
  // A waiting task holds no processes. If the log has moved by their end, it decides again.
  if (await stopProcesses(drive)) return;
  const notices = await noticesOfWaiting(team, journal.state.record);
  await journal.commit([approvalRequired(approval)], ...notices);
}

/** Besides calling a model, the keys are needed to mask them, and to pass variables to commands. */
function needsKeys(action: Action, { workspace }: TaskSpec): boolean {
  if (action.kind !== 'call_tool') {
    return [
      'call_model',
      'brief_agent',
      'start_jobs',
      'open_gate',
      'answer_from_index',
      'consult_cache',
    ].includes(action.kind);
  }
  return !isProjects(action.open.purpose) || Boolean(workspace.openings?.pass_env.length);
}

async function callModel(agent: TaskAgent, drive: Drive): Promise<void> {
  const { runtime, team, journal, signal } = drive;
  const { spec, record } = journal.state;
  const { task_id, trace_id } = record;
  const spent = await exhaustedBudget(team, journal.state, runtime.now());
  if (spent) return perform(fail(spent, 'budget'), drive);

  // The time that the model takes to think can go to the first snapshot.
  const mayRunCommands = spec.role !== 'reader' && record.model_calls === 0;
  const prepare = () => workspaceOf(drive, journal.state).capture.prepare(signal);
  const preparing = mayRunCommands ? setTimeout(prepare, THINKING_MS) : undefined;

  const conversation = conversationOf(journal.state, agent.id);
  const timeouts = conversation.outage?.timeouts ?? 0;
  const drafts = await takeTurn(agent, conversation, {
    patienceMs: spec.assignment && patienceAfter(timeouts, spec.assignment.timeout_ms),
    tools: runtime.tools.offers(agent.tools, spec.role),
    cacheKey: `${spec.session_id} ${agent.id}`.slice(0, 64),
    caller: `${task_id} ${agent.id}`,
    credentials: runtime.keyring.get(record, spec) ?? {},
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
  const { journal } = drive;
  const { directory, worktree } = journal.state.spec.workspace;
  const needed = open.purpose === 'apply' ? [] : [directory, worktree?.folder ?? directory];
  const gone = needed.find((folder) => !isFolder(folder));
  if (gone) return perform(fail(`The task's folder is gone: ${gone}`), drive);

  // Nothing that an agent left running may take part in a check.
  if (!open.agent) await stopProcesses(drive);
  if (journal.state.ending) return;
  const question = await callTool(open, drive);
  if (question) await ask({ kind: 'tool', ...question }, drive);
}
