import type { Route } from '../protocol/models.ts';
import catalog from './catalog.json' with { type: 'json' };
import { isClaude, splitName } from './names.ts';
import { VENDORS } from './presets.ts';

/** Providers count the limit itself against rate limits and the window, so more is not free. */
const DEFAULT_OUTPUT_TOKENS = 32_000;

type Facts = Pick<Route, 'context_window' | 'max_output_tokens' | 'price'>;
type Model = Pick<Route, 'name' | 'api' | 'region'>;

const CATALOG: Record<string, Facts> = catalog;

export function factsOf(model: Model): Facts | undefined {
  const facts = lookUp(model);
  const limit = Math.min(facts?.max_output_tokens ?? Infinity, DEFAULT_OUTPUT_TOKENS);
  return facts && { ...facts, max_output_tokens: limit };
}

function lookUp({ name, api, region }: Model): Facts | undefined {
  const { model } = splitName(name);
  if (api !== 'vertex' || !isClaude(model)) {
    return CATALOG[name] ?? CATALOG[`${VENDORS[api].name}/${model}`];
  }
  // Only the global endpoint charges Anthropic's own prices.
  const facts = CATALOG[`anthropic/${model.replace('@', '-')}`];
  return facts && region !== 'global' ? { ...facts, price: undefined } : facts;
}
