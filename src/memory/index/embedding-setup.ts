import { isDeepStrictEqual } from 'node:util';
import type { EmbeddingsConfig, VectorStatus } from '../../protocol/embeddings-config.ts';
import type { Environment } from '../../protocol/environment.ts';

const RELEVANT = /^(?:HF_\w+|(?:https?|no)_proxy|NODE_EXTRA_CA_CERTS|HOME)$/i;

/** How one caller reaches the embedding model. It may hold keys, so it stays in memory. */
export interface EmbeddingSetup {
  config: EmbeddingsConfig;
  directory: string;
  env: Environment;
}

export function setupOf(
  config: EmbeddingsConfig,
  directory: string,
  all: Environment,
): EmbeddingSetup {
  const key = keyVariableOf(config);
  const wanted = Object.entries(all).filter(([name]) => name === key || RELEVANT.test(name));
  return { config, directory, env: Object.fromEntries(wanted) };
}

export function keyVariableOf(config: EmbeddingsConfig): string | undefined {
  return config === 'off' ? undefined : config.api_key_env;
}

export function usesEndpoint({ config }: EmbeddingSetup): boolean {
  return config !== 'off' && config.base_url !== undefined;
}

/** A local model that works is everyone's. An endpoint is asked with each caller's own key. */
export function serves(
  last: EmbeddingSetup,
  next: EmbeddingSetup,
  { state }: VectorStatus,
): boolean {
  if (!isDeepStrictEqual(last.config, next.config)) return false;
  return isDeepStrictEqual(last.env, next.env) || (!usesEndpoint(next) && state !== 'failed');
}
