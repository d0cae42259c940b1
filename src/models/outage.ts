import type { ModelFailed } from '../protocol/models.ts';

/** The model calls of one agent that have failed since its last reply. */
export interface Outage {
  /** By model, how often each has failed. */
  failures: Readonly<Record<string, number>>;
  timeouts: number;
  /** How often the task was held back without a request. */
  holds: number;
  /** By model, why each will never take this request. */
  refusals: Readonly<Record<string, string>>;
  /** Failed calls and planned waits, summed, so that a laptop's sleep does not count. */
  lostMs: number;
  error: string;
  /** Without it, a person must say whether to go on. */
  retryAt?: string;
}

export const NO_OUTAGE: Outage = {
  failures: {},
  timeouts: 0,
  holds: 0,
  refusals: {},
  lostMs: 0,
  error: '',
};

export function foldOutage(
  known: Outage | undefined,
  failed: Omit<ModelFailed, 'agent'> & { time?: string },
): Outage {
  const { failures, timeouts, holds, refusals, lostMs } = known ?? NO_OUTAGE;
  const { model, error, failure, sent, duration_ms = 0, retry_at = '', time = '' } = failed;
  const held = sent === false;
  return {
    failures: held ? failures : { ...failures, [model]: (failures[model] ?? 0) + 1 },
    timeouts: timeouts + Number(failure === 'timeout'),
    holds: holds + Number(held),
    refusals: failure === 'permanent' ? { ...refusals, [model]: error } : refusals,
    lostMs: lostMs + duration_ms + Math.max(0, Date.parse(retry_at) - Date.parse(time) || 0),
    error,
    retryAt: failed.retry_at,
  };
}
