import type { LanguageModelV4Usage } from '@ai-sdk/provider';
import type { Price } from '../protocol/model-config.ts';
import type { Usage } from '../protocol/models.ts';

export function priceUsage(reported: LanguageModelV4Usage, price: Price | undefined): Usage {
  const { total, cacheRead = 0, cacheWrite = 0 } = reported.inputTokens;
  const tokens = {
    input_tokens: Math.max(0, (total ?? 0) - cacheRead - cacheWrite),
    cache_read_tokens: cacheRead,
    cache_write_tokens: cacheWrite,
    output_tokens: reported.outputTokens.total ?? 0,
  };
  if (!price || total === undefined) return { ...tokens, cost_usd: null };

  const rates = price.tiers?.findLast((tier) => total > tier.above_input_tokens) ?? price;
  const microdollars =
    tokens.input_tokens * rates.input +
    tokens.cache_read_tokens * (rates.cache_read ?? rates.input) +
    tokens.cache_write_tokens * (rates.cache_write ?? rates.input) +
    tokens.output_tokens * rates.output;
  return { ...tokens, cost_usd: microdollars / 1e6 };
}
