import { takeTurn } from '../agents/turn.ts';
import type { EventDraft } from '../protocol/events.ts';
import type { ApprovalDraft, TaskAgent } from '../protocol/task.ts';
import type { ToolResult } from '../protocol/tools.ts';
import type { TeamStore } from '../store/store.ts';
import { passGate } from '../tools/gate.ts';
import { maskKeys } from '../tools/key-masks.ts';
import { recoverCall } from '../tools/recovery.ts';
import type { ToolContext } from '../tools/tool.ts';
import { isFolder } from '../workspace/paths.ts';
import { type Action, fail, type LastDraft } from './actions.ts';
import { noticesOfWaiting } from './ancestry.ts';
import { approvalRequired } from './approvals.ts';
import type { Journal } from './journal.ts';
import { routesOf } from './keyring.ts';
import { requestCancel } from './lifecycle.ts';
import { keysQuestion } from './lost-keys.ts';
import { jobFor, type Runtime } from './runtime.ts';
import { conversationOf, type OpenCall } from './task-state.ts';

interface Drive {
  runtime: Runtime;
  team: TeamStore;
  journal: Journal;
  signal: AbortSignal;
}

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
      return callTool(action.open, drive);
    case 'recover_call': {
      const context = toolContext(drive);
      const result = await recoverCall(action.intent, context, context.workspace.orphanedAt());
      return journal.record([executed(drive, action.open, result, 0)]);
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

async function ask(approval: ApprovalDraft, { team, journal }: Drive): Promise<void> {
  const notices = await noticesOfWaiting(team, journal.state.record);
  await journal.commit([approvalRequired(approval)], ...notices);
}

async function callModel(agent: TaskAgent, drive: Drive): Promise<void> {
  const { runtime, team, journal, signal } = drive;
  const { spec, record } = journal.state;
  const { task_id, trace_id } = record;
  const credentials = runtime.keyring.get(task_id, spec);
  if (!credentials) return ask(keysQuestion(task_id, runtime.keyring.lacks(spec)), drive);

  const drafts = await takeTurn(agent, conversationOf(journal.state, agent.id), {
    tools: runtime.tools.offers(agent.tools, spec.role),
    cacheKey: task_id,
    credentials,
    signal,
    now: runtime.now,
    onText(text) {
      const time = new Date(runtime.now()).toISOString();
      team.log.announce({ task_id, type: 'message.delta', time, trace_id, agent: agent.id, text });
    },
  });
  await journal.record(drafts);
}

async function callTool(open: OpenCall, drive: Drive): Promise<void> {
  const { runtime, journal } = drive;
  const { call, agent, answer } = open;
  const { directory } = journal.state.spec.workspace;
  if (!isFolder(directory)) return perform(fail(`The task's folder is gone: ${directory}`), drive);

  const context = toolContext(drive);
  // Nothing that an agent left running may take part in a check.
  if (!agent) await context.workspace.stopProcesses();

  const start = { type: 'tool.started', call_id: call.id, tool: call.tool } as const;
  const began = performance.now();
  const outcome = await passGate(
    runtime.tools,
    {
      call,
      answer,
      allowed: agent ? (journal.state.spec.agents[agent]?.tools ?? []) : [call.tool],
      begin: (title, intent) => journal.commit([{ ...start, title, intent }]),
    },
    context,
  );
  if ('suspend' in outcome) return ask({ kind: 'tool', ...outcome.suspend }, drive);

  // A call without effects can safely be lost to a crash, so one commit does for it.
  const started = journal.state.calls[0]?.intent ? [] : [{ ...start, title: outcome.title }];
  await journal.record([
    ...started,
    executed(drive, open, outcome.result, performance.now() - began),
  ]);
}

/** A child's end and its parent's wake-up commit together. */
async function finish(draft: LastDraft, drive: Drive): Promise<void> {
  const { runtime, team, journal } = drive;
  const { task_id: child_id, parent_id } = journal.state.record;
  await runtime.workspaces.discard(child_id);

  const parent = parent_id ? await team.records.get(parent_id) : undefined;
  const status =
    draft.type === 'task.succeeded' ? 'succeeded' : (journal.state.ending?.status ?? 'failed');
  const notice: EventDraft = { type: 'child.finished', child_id, status, summary: draft.summary };
  await journal.commit([draft], ...(parent ? [{ to: parent, drafts: [notice] }] : []));

  runtime.keyring.forget(child_id);
  if (parent) runtime.queue.enqueue({ ...jobFor(team, parent), urgent: status === 'cancelled' });
}

function toolContext({ runtime, team, journal, signal }: Drive): ToolContext {
  const { spec, record, ledger } = journal.state;
  const workspace = runtime.workspaces.open(team, record.task_id, spec.workspace);
  return { role: spec.role, workspace, ledger, signal };
}

function executed(
  { runtime, journal }: Drive,
  { call }: OpenCall,
  result: ToolResult,
  durationMs: number,
): EventDraft {
  const { spec, record } = journal.state;
  const output = maskKeys(result.output, routesOf(spec), runtime.keyring.get(record.task_id, spec));
  const duration_ms = Math.round(durationMs);
  return {
    type: 'tool.executed',
    call_id: call.id,
    tool: call.tool,
    ...result,
    output,
    duration_ms,
  };
}
