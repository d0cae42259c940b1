import { isOwnChange } from '../protocol/changes.ts';
import type { EventOf } from '../protocol/events.ts';
import type { ToolResult } from '../protocol/tools.ts';
import type { TaskState } from './task-state.ts';

export type Purpose = EventOf<'call.requested'>['purpose'];

/** A call that the server made, with its result. */
export interface Requested {
  purpose?: Purpose;
  check?: number;
  /** The state of the files when it began. */
  snapshot?: string;
  result: ToolResult;
}

export function resultOf({ requested }: TaskState, purpose: Purpose, check?: number) {
  return requested.find((call) => call.purpose === purpose && call.check === check)?.result;
}

/** What follows from the result of a call that the server made. */
export function afterRequest(state: TaskState, result: ToolResult): Partial<TaskState> {
  const { calls, ledger, reformatted } = state;
  const { purpose, check, intent } = calls[0] ?? {};
  const command = intent?.kind === 'command' ? intent : undefined;
  // What a crash cut off is simply requested again, unless it is a step that may have had effects.
  const isRepeatable = purpose !== 'step' || command?.writes?.length === 0;
  if (result.status === 'interrupted' && isRepeatable) return {};
  // Once, so that the verdict is on the files as a formatter among the checks has left them.
  if (purpose === 'check' && !reformatted && result.changes?.some(isOwnChange)) {
    return { requested: [], reformatted: true };
  }
  const requested = [...state.requested, { purpose, check, snapshot: command?.snapshot, result }];

  const isBaseline = purpose === 'baseline' || (purpose === 'check' && ledger.changed.size === 0);
  if (check === undefined || !isBaseline) return { requested };
  return { requested, baselines: new Map(state.baselines).set(check, result) };
}
