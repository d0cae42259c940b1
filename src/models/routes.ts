import type { Intent } from '../protocol/intents.ts';
import type { ModelChoice, ModelConfig } from '../protocol/model-config.ts';
import type { AgentModels, Route } from '../protocol/models.ts';
import { factsOf } from './catalog.ts';
import { endpointOf, modelFromKeys, type RouteSources } from './endpoints.ts';
import { DEFAULT_TIMEOUT_MS } from './fetch.ts';
import { bandsOf } from './rules.ts';

export type { RouteSources };

export interface Wish {
  agent: string;
  intent: Intent;
  /** Overrides what is configured. */
  model?: string;
}

/** Settles all but the size of the input, which each call then brings. */
export function resolveModels(wish: Wish, sources: RouteSources): AgentModels {
  const { routing, models, ask_after_outage_minutes } = sources.config;
  const { agent, intent, model } = wish;
  const usual = () => models[agent] ?? models.default ?? modelFromKeys(sources);
  const routes = model
    ? chainOf(entryFor(model, agent, sources), sources)
    : bandsOf(routing, agent, intent).flatMap(({ above, choice = usual() }) =>
        chainOf(choice, sources).map((route) => ({
          ...route,
          above_input_tokens: above || undefined,
        })),
      );
  return { routes, outage_limit_ms: ask_after_outage_minutes * 60_000 };
}

/** A model that is named for a task keeps the settings that the config gives it. */
function entryFor(model: string, agent: string, { config }: RouteSources): ModelChoice {
  const { models, routing } = config;
  const ruled = routing.map((rule) => rule.model);
  const entries = [models[agent], models.default, ...Object.values(models), ...ruled];
  return entries.find((entry) => entry && spelledOut(entry).primary === model) ?? model;
}

function spelledOut(choice: ModelChoice): ModelConfig {
  return typeof choice === 'string' ? { primary: choice } : choice;
}

/** The primary model and its fallbacks. */
function chainOf(choice: ModelChoice, sources: RouteSources): Route[] {
  const { primary, fallback = [], ...settings } = spelledOut(choice);
  const { context_window, max_output_tokens, price, ...shared } = settings;
  return [...new Set([primary, ...fallback])].map((name) => {
    const endpoint = endpointOf(name, sources);
    return {
      ...endpoint,
      style: 'balanced',
      timeout_ms: DEFAULT_TIMEOUT_MS,
      ...factsOf(endpoint),
      ...sources.config.model_overrides[name],
      ...(name === primary ? settings : shared),
    };
  });
}
