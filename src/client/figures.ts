import type { Usage } from '../protocol/models.ts';
import { allInputTokens } from '../protocol/spend.ts';
import type { Spend } from '../protocol/task.ts';
import { grouped, plural } from '../protocol/text.ts';

/** In at most six characters, up to years. */
export function describeDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  const rest = (count: number) => String(count).padStart(2, '0');
  if (hours === 0) return `${minutes}m${rest(seconds % 60)}s`;
  return hours < 100 ? `${hours}h${rest(minutes % 60)}m` : `${Math.floor(hours / 24)}d`;
}

/** In at most six characters. */
export function describeCount(count: number): string {
  if (count < 10_000) return String(count);
  if (count < 999_950) return `${(count / 1e3).toFixed(1)}k`;
  return count < 999_950_000 ? `${(count / 1e6).toFixed(1)}M` : `${(count / 1e9).toFixed(1)}B`;
}

export function describeCost({ cost_usd }: Usage): string {
  if (cost_usd === null) return 'unknown';
  return `$${cost_usd.toFixed(cost_usd > 0 && cost_usd < 1 ? 4 : 2)}`;
}

export function describeSpend(spend: Spend): string {
  const { model_calls, usage } = spend;
  const input = allInputTokens(usage);
  const cached = usage.cache_read_tokens > 0 ? ` (${grouped(usage.cache_read_tokens)} cached)` : '';
  const counted = `${plural(input, 'token')} in${cached}, ${grouped(usage.output_tokens)} out`;
  const tokens = input === 0 && model_calls > 0 ? 'tokens not reported' : counted;
  return `${plural(model_calls, 'model call')} · ${tokens} · cost ${describeKnownCost(spend)}`;
}

/** With a "+" if calls without a price come on top. */
export function describeKnownCost(spend: Spend): string {
  const partial = spend.unpriced_calls > 0 && spend.unpriced_calls < spend.model_calls;
  return partial
    ? `${describeCost({ ...spend.usage, cost_usd: spend.known_cost_usd })}+`
    : describeCost(spend.usage);
}

export function noteOnUnpriced({ unpriced_calls }: Spend): string | undefined {
  if (unpriced_calls === 0) return undefined;
  return `The price of ${plural(unpriced_calls, 'call')} is unknown, and is not in the cost.`;
}

export function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 120) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / 1440)} days ago`;
}
