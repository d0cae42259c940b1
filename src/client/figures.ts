import type { Tally } from '../protocol/insight.ts';
import { plural } from '../protocol/text.ts';
import { describeCost } from './view.ts';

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

/** With a "+" if calls without a price come on top. */
export function describeKnownCost(spend: Tally): string {
  const partial = spend.unpriced_calls > 0 && spend.unpriced_calls < spend.model_calls;
  return partial
    ? `${describeCost({ ...spend.usage, cost_usd: spend.known_cost_usd })}+`
    : describeCost(spend.usage);
}

export function noteOnUnpriced({ unpriced_calls }: Tally): string | undefined {
  if (unpriced_calls === 0) return undefined;
  return `The price of ${plural(unpriced_calls, 'call')} is unknown, and is not in the cost.`;
}
