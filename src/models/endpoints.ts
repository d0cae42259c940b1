import type { Environment } from '../protocol/environment.ts';
import { AgencyError } from '../protocol/errors.ts';
import { HeaderValue, type ModelSettings } from '../protocol/model-config.ts';
import type { Route } from '../protocol/models.ts';
import { addressOf, firstSet } from './addresses.ts';
import { fingerprintsOf, missingKeys, readKey, secretVariables } from './credentials.ts';
import { keyCommandOf } from './key-command.ts';
import { splitName } from './names.ts';
import { networkVariables } from './network.ts';
import { asProvider, PRESETS, type Provider } from './presets.ts';

export interface RouteSources {
  config: ModelSettings;
  /** Where `config` came from. */
  configFile: string;
  env: Environment;
}

/** Neither the config nor a key says which model to use. */
export class NoModel extends AgencyError {}

type Endpoint = Omit<Route, 'style' | 'timeout_ms'>;

/** Where a model is, and how its caller is let in. */
export function endpointOf(name: string, sources: RouteSources): Endpoint {
  const { env, configFile } = sources;
  const provider = providerNamed(splitName(name).provider, sources);
  const { api, headers, keyVariables, keyless } = provider;
  const address = addressOf(name, provider, env);
  const key_command = keyCommandOf(provider, configFile);
  const key_env = keyVariableIn(env, provider) ?? (keyless ? undefined : keyVariables[0]);
  const access = { api, key_env, key_command, headers };

  const [missing] = missingKeys([access], env);
  if (missing) {
    const isCloud = address.region !== undefined && missing === key_env;
    const otherwise = isCloud ? ', or give its provider an api_key_command,' : '';
    throw new AgencyError(
      'config',
      `${name} needs a key. Export ${missing}${otherwise} and try again.`,
    );
  }
  const secrets = secretVariables(access);
  for (const variable of secrets) firstSet([variable], HeaderValue, env);

  const network = key_command ? [] : networkVariables(address.base_url, env);
  const fingerprints = fingerprintsOf(env, [...secrets, ...network]);
  return { name, ...address, ...access, fingerprints };
}

export function modelFromKeys(sources: RouteSources): string {
  for (const [name, { defaultModel }] of Object.entries(PRESETS)) {
    if (defaultModel && keyVariableIn(sources.env, providerNamed(name, sources))) {
      return `${name}/${defaultModel}`;
    }
  }
  throw new NoModel(
    'config',
    [
      'No model is set up. Export ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY,',
      'or use a local one: --model ollama/qwen3-coder (after `ollama pull qwen3-coder`),',
      `or name any OpenAI-compatible server under "providers" and "models" in ${sources.configFile}`,
    ].join('\n'),
  );
}

function keyVariableIn(env: Environment, { keyVariables }: Provider): string | undefined {
  return keyVariables.find((variable) => readKey(env, variable));
}

function providerNamed(name: string, { config, configFile }: RouteSources): Provider {
  const providers = new Map(Object.entries(PRESETS));
  for (const [id, provider] of Object.entries(config.providers)) {
    providers.set(id, asProvider(provider));
  }
  const provider = providers.get(name);
  if (provider) return provider;
  const known = [...providers.keys()].join(', ');
  throw new AgencyError(
    'config',
    `There is no provider "${name}". Use one of ${known}, or add it to "providers" in ${configFile}`,
  );
}
