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

/** A plan's commands are a model's words, and a pipeline's may do anything. */
export function isProjects(purpose: Purpose | undefined): boolean {
  return purpose !== undefined && purpose !== 'proof' && purpose !== 'step';
}

export function resultOf({ requested }: TaskState, purpose: Purpose, check?: number) {
  return requested.find((call) => call.purpose === purpose && call.check === check)?.result;
}

/** What follows from the result of a call that the server made. */
export function afterRequest(state: TaskState, result: ToolResult): Partial<TaskState> {
  const { calls, reformatted } = state;
  const { purpose, check, intent } = calls[0] ?? {};
  const command = intent?.kind === 'command' ? intent : undefined;
  // What a crash cut off is requested again, if it is the project's own or has no effects.
  const isRepeatable = isProjects(purpose) || command?.writes?.length === 0;
  if (result.status === 'interrupted' && isRepeatable) return {};
  // Once, so that the verdict is on the files as a formatter among the checks has left them.
  if (purpose === 'check' && !reformatted && result.changes?.some(isOwnChange)) {
    return { requested: [], reformatted: true };
  }
  return {
    requested: [...state.requested, { purpose, check, snapshot: command?.snapshot, result }],
  };
}
