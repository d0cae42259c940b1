import { type EventDraft, giveUp } from '../protocol/events.ts';
import type { AgentStep, GateStep } from '../protocol/pipelines.ts';
import type { ApprovalDraft, Check, Failure, TaskAgent } from '../protocol/task.ts';
import type { ToolIntent } from '../protocol/tools.ts';
import type { Job } from './jobs/jobs.ts';
import type { Purpose } from './requests.ts';
import type { OpenCall, TaskState } from './task-state.ts';

export type LastDraft = Extract<
  EventDraft,
  { type: `task.${'succeeded' | 'failed' | 'cancelled'}` }
>;

/** What a task does next. `decide` picks one, and the driver carries it out. */
export type Action =
  | { kind: 'append'; drafts: EventDraft[] }
  | { kind: 'brief_agent'; step: AgentStep }
  | { kind: 'start_jobs'; jobs: Job[] }
  | { kind: 'open_gate'; step: GateStep }
  | { kind: 'call_model'; agent: TaskAgent }
  | { kind: 'answer_from_index'; agent: string; reason: string }
  | { kind: 'consult_cache' }
  | { kind: 'call_tool'; open: OpenCall }
  | { kind: 'recover_call'; open: OpenCall; intent: ToolIntent }
  | { kind: 'judge_checks'; step: string }
  | { kind: 'ask_person'; approval: ApprovalDraft }
  | { kind: 'stop_children' }
  | { kind: 'finish'; draft: LastDraft }
  | { kind: 'sleep'; until: number }
  | { kind: 'rest' };

export function append(...drafts: EventDraft[]) {
  return { kind: 'append', drafts } satisfies Action;
}

/** A call that the server makes itself. It passes the same gate as an agent's. */
export function request(
  state: TaskState,
  purpose: Purpose,
  tool: string,
  input: unknown,
  check?: number,
) {
  const call = { id: `${purpose}_${state.record.last_seq + 1}`, tool, input };
  return append({ type: 'call.requested', call, purpose, check });
}

export function requestCommand(
  state: TaskState,
  purpose: Purpose,
  { command, timeout_ms }: Pick<Check, 'command' | 'timeout_ms'>,
  check?: number,
) {
  return request(state, purpose, 'run_command', { command, timeout_ms }, check);
}

export function fail(summary: string, failure?: Failure) {
  return append(giveUp(summary, failure));
}
