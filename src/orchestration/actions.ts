import { type EventDraft, giveUp } from '../protocol/events.ts';
import type { ApprovalDraft, TaskAgent } from '../protocol/task.ts';
import type { ToolIntent } from '../protocol/tools.ts';
import type { OpenCall } from './task-state.ts';

export type LastDraft = Extract<
  EventDraft,
  { type: `task.${'succeeded' | 'failed' | 'cancelled'}` }
>;

/** What a task does next. `decide` picks one, and the driver carries it out. */
export type Action =
  | { kind: 'append'; drafts: EventDraft[] }
  | { kind: 'call_model'; agent: TaskAgent }
  | { kind: 'call_tool'; open: OpenCall }
  | { kind: 'recover_call'; open: OpenCall; intent: ToolIntent }
  | { kind: 'ask_person'; approval: ApprovalDraft }
  | { kind: 'stop_children' }
  | { kind: 'finish'; draft: LastDraft }
  | { kind: 'sleep'; until: number }
  | { kind: 'rest' };

export function append(...drafts: EventDraft[]) {
  return { kind: 'append', drafts } satisfies Action;
}

export function fail(summary: string) {
  return append(giveUp(summary));
}
