import type { Tally } from './insight.ts';
import type { Usage } from './models.ts';
import { addSpend, NOTHING_SPENT } from './task-record.ts';

export const EMPTY_TALLY: Tally = { ...NOTHING_SPENT, unpriced_calls: 0 };

export function tallyOfCall(usage: Usage): Tally {
  const unpriced_calls = Number(usage.cost_usd === null);
  return { model_calls: 1, usage, known_cost_usd: usage.cost_usd ?? 0, unpriced_calls };
}

export function addTallies(a: Tally, b: Tally): Tally {
  return { ...addSpend(a, b), unpriced_calls: a.unpriced_calls + b.unpriced_calls };
}

/** Cached or not. */
export function allInputTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
}
