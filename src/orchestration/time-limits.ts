import { giveUp } from '../protocol/events.ts';
import { taskBudgetIsSpent, workLeftMs } from './budgets.ts';
import type { TaskState } from './task-state.ts';

type Stop = ReturnType<typeof giveUp>;

/** Why a task's time is up by the clock, if it is. */
export function expiryOf({ spec, record }: TaskState, now: number): Stop | undefined {
  const { deadline, start_by } = spec;
  if (deadline && now >= Date.parse(deadline)) return missed(deadline);
  if (record.status !== 'queued' || !start_by || now < Date.parse(start_by)) return undefined;
  return giveUp(`It expired in the queue, at ${start_by}. Nothing was run.`, 'timeout');
}

/** What will stop a task that works from now on without a pause, and when. */
export function nextLimit(state: TaskState, now: number): { inMs: number; stop: Stop } {
  const { deadline } = state.spec;
  const inMs = workLeftMs(state);
  if (deadline && Date.parse(deadline) - now < inMs) {
    return { inMs: Date.parse(deadline) - now, stop: missed(deadline) };
  }
  return { inMs, stop: giveUp(taskBudgetIsSpent(state, 'minutes'), 'budget') };
}

function missed(deadline: string): Stop {
  return giveUp(`It missed its deadline (${deadline}).`, 'timeout');
}
