import { yieldedSecrets } from '../models/key-command.ts';
import { isOwnChange, pathsOf } from '../protocol/changes.ts';
import type { EventDraft } from '../protocol/events.ts';
import type { WorkspaceSpec } from '../protocol/task.ts';
import type { Question, ToolIntent, ToolResult } from '../protocol/tools.ts';
import { passGate } from '../tools/gate.ts';
import { newsTo } from '../tools/ledger.ts';
import { recoverCall } from '../tools/recovery.ts';
import type { ToolContext } from '../tools/tool.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { rulesFor } from './context/project.ts';
import { baselineId, makeBaseline } from './gate/baseline.ts';
import { isHeldByAnother } from './jobs/holders.ts';
import { secretsOf } from './keyring.ts';
import { isProjects } from './requests.ts';
import type { Drive } from './runtime.ts';
import { conversationOf, type OpenCall, type TaskState } from './task-state.ts';

/** Takes a call through the gate, and logs its result. Returns a question if it must wait. */
export async function callTool(open: OpenCall, drive: Drive): Promise<Question | undefined> {
  const { runtime, team, journal } = drive;
  const { state } = journal;
  if (open.purpose !== 'baseline') return passCall(open, workspaceOf(drive, state), drive);

  const id = baselineId(state.record.task_id);
  try {
    const spec = await makeBaseline(runtime, team, state);
    return await passCall(open, workspaceOf(drive, state, id, spec), drive);
  } finally {
    await runtime.workspaces.discard(team, id);
  }
}

export async function recoverOpenCall(open: OpenCall, intent: ToolIntent, drive: Drive) {
  const workspace = workspaceOf(drive, drive.journal.state);
  const context = contextOf(open, workspace, drive);
  const result = await recoverCall(intent, context, workspace.commands.orphanedAt());
  await drive.journal.record([executed(open, result, 0)]);
}

/** Ends what commands left running, and logs what has changed since. Returns whether it logged. */
export async function stopProcesses(drive: Drive): Promise<boolean> {
  const { runtime, journal } = drive;
  const { record, ledger } = journal.state;
  await runtime.workspaces.of(record.task_id)?.commands.stop();
  if (!ledger.lingeringSince) return false;

  const { capture } = workspaceOf(drive, journal.state);
  // If the files cannot be read, that fails the task, but must not keep it from ending.
  const found = await capture.inBackground(ledger.lingeringSince).catch((error) => {
    if (journal.state.ending) return [];
    throw error;
  });
  await journal.record([{ type: 'background.changed', changes: newsTo(ledger, found) }]);
  return true;
}

export function workspaceOf(
  { runtime, team }: Pick<Drive, 'runtime' | 'team'>,
  { spec, record }: TaskState,
  taskId = record.task_id,
  place: WorkspaceSpec = spec.workspace,
): Workspace {
  const env = () => runtime.keyring.get(record, spec) ?? {};
  const keys = () => secretsOf(spec, env());
  return runtime.workspaces.open(team, { taskId, spec: place, env, keys });
}

async function passCall(open: OpenCall, workspace: Workspace, drive: Drive) {
  const { runtime, journal } = drive;
  const { call, agent, answer, purpose } = open;
  const start = (title: string) => {
    // The whole of a pipeline's script is in its file, and in the request.
    const brief = purpose === 'step' ? title.replace(/\n.+/s, ' …') : title;
    const shown =
      purpose === 'baseline' ? `${title} (to compare, without the task's changes)` : brief;
    return { type: 'tool.started', call_id: call.id, tool: call.tool, title: shown } as const;
  };
  // A key command may have given a new key since the workspace was opened.
  workspace.masker.learn(yieldedSecrets());
  const began = performance.now();
  const outcome = await passGate(
    runtime.tools,
    {
      call,
      answer,
      allowed: agent ? (journal.state.spec.agents[agent]?.tools ?? []) : [call.tool],
      onHeldUp: () => journal.commit([{ type: 'tool.waiting', call_id: call.id, tool: call.tool }]),
      begin: (title, intent) => journal.commit([{ ...start(title), intent }]),
    },
    contextOf(open, workspace, drive),
  );
  if ('suspend' in outcome) return outcome.suspend;

  // A call without effects can safely be lost to a crash, so one commit does for it.
  const started = journal.state.calls[0]?.intent ? [] : [start(outcome.title)];
  const { seen, changes = [] } = outcome.result;
  const paths = seen ? [seen.path] : pathsOf(changes.filter(isOwnChange));
  const { told } = conversationOf(journal.state, agent ?? '');
  const result = { ...outcome.result, ...(agent && rulesFor(paths, workspace, told)) };
  await journal.record([...started, executed(open, result, performance.now() - began)]);
  return undefined;
}

function contextOf(open: OpenCall, workspace: Workspace, drive: Drive): ToolContext {
  const { agent = '', purpose, check } = open;
  const { runtime, team, journal, signal } = drive;
  const { state } = journal;
  const { role, policy, withheld, checks } = state.spec;
  const leases = check === undefined ? undefined : checks[check]?.leases;
  return {
    ...{ role, workspace, policy, withheld, signal },
    indexes: runtime.indexes,
    ledger: state.ledger,
    seen: conversationOf(state, agent).seen,
    configured: isProjects(purpose) ? { leases, throwaway: purpose === 'baseline' } : undefined,
    grants: () => team.permissions.patterns(state.spec.workspace.root),
    history: async (ref) =>
      (await import('./context/stored-history.ts')).storedHistory(ref, agent, drive),
    heldByAnother: (path) => isHeldByAnother(team, state, path),
  };
}

function executed({ call }: OpenCall, result: ToolResult, durationMs: number): EventDraft {
  const changes = result.changes?.length ? result.changes : undefined;
  const { id: call_id, tool } = call;
  const duration_ms = Math.round(durationMs);
  return { type: 'tool.executed', call_id, tool, ...result, changes, duration_ms };
}
