import type { TaskRecord } from '../../protocol/task.ts';

export const LIKE_JOBS = 20;
/** A first try and two retries. */
export const MAX_TIMEOUTS = 3;
const FIRST_ESTIMATE_MS = 15_000;

/** Twice the mean of like jobs, which come newest first and weigh less with age, and a buffer. */
export function timeoutAfter(
  jobs: readonly Pick<TaskRecord, 'work_ms'>[],
  bufferMs: number,
): number {
  const total = jobs.reduce((sum, { work_ms }, age) => sum + work_ms * (jobs.length - age), 0);
  const weights = (jobs.length * (jobs.length + 1)) / 2;
  return Math.round(2 * (weights > 0 ? total / weights : FIRST_ESTIMATE_MS)) + bufferMs;
}

/** Each retry gets twice as long. After the last, only the route's own limit applies. */
export function patienceAfter(timeouts: number, timeoutMs: number): number | undefined {
  return timeouts < MAX_TIMEOUTS ? timeoutMs * 2 ** timeouts : undefined;
}
