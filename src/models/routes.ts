import type { Environment } from '../protocol/environment.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { Intent } from '../protocol/intents.ts';
import { describeIssues } from '../protocol/issues.ts';
import type { ModelSettings } from '../protocol/model-config.ts';
import { BaseUrl, type ModelConfig } from '../protocol/model-config.ts';
import type { AgentModels, Route } from '../protocol/models.ts';
import catalog from './catalog.json' with { type: 'json' };
import { fingerprintsOf, readKey } from './credentials.ts';
import { networkVariables } from './network.ts';
import { asPreset, PRESETS, type Preset, VENDORS } from './presets.ts';

/** Reasoning models can think in silence for minutes. */
const DEFAULT_TIMEOUT_MS = 300_000;
/** Providers count the limit itself against rate limits and the window, so more is not free. */
const DEFAULT_OUTPUT_TOKENS = 32_000;

type Facts = Pick<Route, 'context_window' | 'max_output_tokens' | 'price'>;
const CATALOG: Record<string, Facts> = catalog;

export interface RouteSources {
  config: ModelSettings;
  /** Named in errors. */
  configFile: string;
  env: Environment;
}

export interface Wish {
  agent: string;
  intent: Intent;
  /** Overrides what is configured. */
  model?: string;
}

export function resolveModels({ agent, model }: Wish, sources: RouteSources): AgentModels {
  return { routes: resolveRoutes(agent, sources, model) };
}

/** The agent's primary model and its fallbacks. `chosen` overrides what is configured. */
export function resolveRoutes(agentId: string, sources: RouteSources, chosen?: string): Route[] {
  const { primary, fallback = [], style, timeout_ms, ...facts } = pick(agentId, sources, chosen);
  return [...new Set([primary, ...fallback])].map((name) => ({
    ...endpointOf(name, sources),
    ...(name === primary && facts),
    style: style ?? 'balanced',
    timeout_ms: timeout_ms ?? DEFAULT_TIMEOUT_MS,
  }));
}

export function splitName(name: string): { provider: string; model: string } {
  const slash = name.indexOf('/');
  return { provider: name.slice(0, slash), model: name.slice(slash + 1) };
}

function pick(agentId: string, sources: RouteSources, chosen?: string): ModelConfig {
  const { models } = sources.config;
  const configured = [models[agentId], models.default, ...(chosen ? Object.values(models) : [])]
    .filter((entry) => entry !== undefined)
    .map((entry) => (typeof entry === 'string' ? { primary: entry } : entry))
    .find(({ primary }) => !chosen || primary === chosen);
  return configured ?? { primary: chosen ?? modelFromKeys(sources) };
}

function modelFromKeys(sources: RouteSources): string {
  for (const [name, { defaultModel }] of Object.entries(PRESETS)) {
    const { keyVariables } = providerNamed(name, sources);
    if (keyVariables.some((variable) => readKey(sources.env, variable))) {
      return `${name}/${defaultModel}`;
    }
  }
  throw new AgencyError(
    'config',
    [
      'No model is set up. Export ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY,',
      'or use a local one: --model ollama/qwen3-coder (after `ollama pull qwen3-coder`),',
      `or name any OpenAI-compatible server under "providers" and "models" in ${sources.configFile}`,
    ].join('\n'),
  );
}

function providerNamed(name: string, { config, configFile }: RouteSources): Preset {
  const providers = new Map(Object.entries(PRESETS));
  for (const [id, provider] of Object.entries(config.providers)) {
    providers.set(id, asPreset(provider));
  }
  const provider = providers.get(name);
  if (provider) return provider;
  const known = [...providers.keys()].join(', ');
  throw new AgencyError(
    'config',
    `There is no provider "${name}". Use one of ${known}, or add it to "providers" in ${configFile}`,
  );
}

function endpointOf(name: string, sources: RouteSources): Omit<Route, 'style' | 'timeout_ms'> {
  const { provider: providerName, model } = splitName(name);
  const provider = providerNamed(providerName, sources);
  const { env } = sources;
  const base_url = baseUrlOf(provider, env);
  const key_env = keyVariableOf(name, provider, env);
  const facts = CATALOG[name] ?? CATALOG[`${VENDORS[provider.api].name}/${model}`];
  return {
    name,
    api: provider.api,
    base_url,
    key_env,
    fingerprints: fingerprintsOf(env, [key_env ?? [], networkVariables(base_url, env)].flat()),
    ...facts,
    max_output_tokens:
      facts && Math.min(facts.max_output_tokens ?? Infinity, DEFAULT_OUTPUT_TOKENS),
  };
}

function baseUrlOf({ api, baseUrl, baseUrlVariable }: Preset, env: Environment): string {
  const vendorUrl = VENDORS[api].baseUrl;
  const parsed = BaseUrl.safeParse(
    (baseUrlVariable && env[baseUrlVariable]) || baseUrl || vendorUrl,
  );
  if (!parsed.success) {
    throw new AgencyError('config', `${baseUrlVariable}: ${describeIssues(parsed.error)}`);
  }
  // Anthropic's and Google's own clients take the URL without its version, so users write both.
  const url = parsed.data.replace(/\/+$/, '');
  const lacksVersion = (api === 'anthropic' || api === 'google') && !/\/v\d\w*$/.test(url);
  return lacksVersion ? url + new URL(vendorUrl).pathname : url;
}

function keyVariableOf(name: string, { keyVariables }: Preset, env: Environment) {
  const found = keyVariables.find((variable) => readKey(env, variable));
  if (found || keyVariables.length === 0) return found;
  throw new AgencyError('config', `${name} needs a key. Export ${keyVariables[0]} and try again.`);
}
