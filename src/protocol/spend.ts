import type { Spend } from './insight.ts';
import type { Usage } from './models.ts';
import { addUsage } from './task-record.ts';

export const NO_SPEND: Spend = {
  calls: 0,
  unpriced_calls: 0,
  input_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  output_tokens: 0,
  cost_usd: 0,
  known_cost_usd: 0,
};

export function spendOfCall(usage: Usage): Spend {
  const unpriced_calls = Number(usage.cost_usd === null);
  return { calls: 1, unpriced_calls, ...usage, known_cost_usd: usage.cost_usd ?? 0 };
}

export function addSpend(a: Spend, b: Spend): Spend {
  return {
    calls: a.calls + b.calls,
    unpriced_calls: a.unpriced_calls + b.unpriced_calls,
    ...addUsage(a, b),
    known_cost_usd: a.known_cost_usd + b.known_cost_usd,
  };
}

/** Cached or not. */
export function allInputTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
}
