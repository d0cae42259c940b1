import type { EmbeddingsConfig } from '../../protocol/embeddings-config.ts';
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
