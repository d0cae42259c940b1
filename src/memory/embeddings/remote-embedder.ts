import { join } from 'node:path';
import { sha256 } from '../../store/hashes.ts';
import { areAlike } from './arithmetic.ts';
import { type Embedder, ModelChanged } from './embedder.ts';
import { Endpoint, type EndpointConfig } from './endpoint.ts';
import type { HubOptions } from './hub-client.ts';
import { queryPassage } from './passages.ts';
import { VectorCache } from './vector-cache.ts';

const BATCH_SIZE = 64;
/**
 * A name says little: a local server answers to any with the model that it has loaded. So each
 * request carries this text, whose vector tells the model.
 */
const PROBE = 'Read the settings from a file.';

/** Asks an endpoint, and only once for each passage. */
export async function openRemoteEmbedder(
  config: EndpointConfig,
  directory: string,
  { env, signal }: HubOptions,
): Promise<Embedder> {
  const { base_url, model, dimensions, batch_size = BATCH_SIZE } = config;
  const endpoint = new Endpoint(config, env, signal);
  const [probe = new Float32Array()] = await endpoint.patiently([PROBE]);
  const name = sha256(JSON.stringify([base_url, model, dimensions])).slice(0, 16);
  const cache = await VectorCache.open(join(directory, `${name}.db`), probe);

  async function ask(manner: 'patiently' | 'promptly', texts: readonly string[]) {
    if (texts.length === 0) return [];
    const [echo, ...vectors] = await endpoint[manner]([PROBE, ...texts]);
    if (areAlike(probe, echo)) return vectors;
    throw new ModelChanged(`${base_url} now serves another model. All is embedded again.`);
  }

  return {
    batchSize: batch_size - 1,
    async embed(passages) {
      const texts = passages.map(({ labels, body }) => [...labels, body].join('\n'));
      const known = new Map<string, Float32Array | undefined>();
      for (const text of texts) known.set(text, await cache.get(text));
      const missing = [...known.keys()].filter((text) => !known.get(text));
      const vectors = await ask('patiently', missing);
      const fresh = new Map(vectors.map((vector, index) => [missing[index] as string, vector]));
      await cache.set(fresh);
      return texts.map((text) => (known.get(text) ?? fresh.get(text)) as Float32Array);
    },
    embedQuery: async (text) => (await ask('promptly', [queryPassage(text).body]))[0],
    close: () => cache.close(),
  };
}
