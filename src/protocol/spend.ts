import type { Usage } from './models.ts';
import type { Spend } from './task.ts';

export const NOTHING_SPENT: Spend = {
  model_calls: 0,
  usage: {
    input_tokens: 0,
    cache_read_tokens: 0,
    cache_write_tokens: 0,
    output_tokens: 0,
    cost_usd: 0,
  },
  known_cost_usd: 0,
  unpriced_calls: 0,
};

export function spendOfCall(usage: Usage): Spend {
  const unpriced_calls = Number(usage.cost_usd === null);
  return { model_calls: 1, usage, known_cost_usd: usage.cost_usd ?? 0, unpriced_calls };
}

export function addSpend(a: Spend, b: Spend): Spend {
  return {
    model_calls: a.model_calls + b.model_calls,
    usage: addUsage(a.usage, b.usage),
    known_cost_usd: a.known_cost_usd + b.known_cost_usd,
    unpriced_calls: a.unpriced_calls + b.unpriced_calls,
  };
}

export function addUsage(a: Usage, b: Usage): Usage {
  return {
    input_tokens: a.input_tokens + b.input_tokens,
    cache_read_tokens: a.cache_read_tokens + b.cache_read_tokens,
    cache_write_tokens: a.cache_write_tokens + b.cache_write_tokens,
    output_tokens: a.output_tokens + b.output_tokens,
    cost_usd: a.cost_usd === null || b.cost_usd === null ? null : a.cost_usd + b.cost_usd,
  };
}

/** Cached or not. */
export function allInputTokens(usage: Usage): number {
  return usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
}

/** In and out. */
export function allTokens(usage: Usage): number {
  return allInputTokens(usage) + usage.output_tokens;
}
