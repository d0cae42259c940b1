import type { ModelFailed } from '../protocol/models.ts';

/** The model calls of one agent that have failed since its last reply. */
export interface Outage {
  failures: number;
  error: string;
  /** Without it, a person must say whether to go on. */
  retryAt?: string;
}

export function foldOutage(outage: Outage | undefined, failed: ModelFailed): Outage {
  return { failures: (outage?.failures ?? 0) + 1, error: failed.error, retryAt: failed.retry_at };
}
