import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { ATTEMPTS, backoffMs, LONGEST_WAIT_MS } from '../../models/backoff.ts';
import { readKey } from '../../models/credentials.ts';
import { classify, ModelFailure } from '../../models/failure.ts';
import { createFetch } from '../../models/fetch.ts';
import { networkFor } from '../../models/network.ts';
import type { EmbeddingModel } from '../../protocol/embeddings-config.ts';
import type { Environment } from '../../protocol/environment.ts';
import { clip } from '../../protocol/text.ts';
import { unlessUnreadable } from '../../workspace/paths.ts';
import { normalised } from './arithmetic.ts';

const TIMEOUT_MS = 60_000;
const QUERY_TIMEOUT_MS = 3000;
/** A refusal of so short a text is not about its length. */
const SHORT_CHARACTERS = 100;

const Reply = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1) })),
});

export type EndpointConfig = EmbeddingModel & { base_url: string };

/** An OpenAI-compatible `/embeddings`. */
export class Endpoint {
  readonly #config: EndpointConfig;
  readonly #url: string;
  readonly #key: string | undefined;
  readonly #fetch: typeof fetch;
  readonly #signal: AbortSignal;

  constructor(config: EndpointConfig, env: Environment, signal: AbortSignal) {
    const { base_url, api_key_env } = config;
    const url = new URL(base_url);
    url.pathname = url.pathname.replace(/(\/embeddings)?\/*$/, '/embeddings');
    [this.#config, this.#url, this.#signal] = [config, url.href, signal];
    this.#fetch = createFetch(networkFor(base_url, env));
    this.#key = api_key_env && readKey(env, api_key_env);
    if (api_key_env && !this.#key) {
      throw new Error(`${api_key_env} is not set. Export the key of ${base_url} in it.`);
    }
  }

  /** Tries again after a passing fault. */
  patiently(texts: readonly string[]): Promise<Float32Array[]> {
    return fitted(texts, async (input) => {
      for (let failures = 1; ; failures++) {
        try {
          return await this.#request(input, this.#config.timeout_ms ?? TIMEOUT_MS);
        } catch (error) {
          const isPassing = error instanceof ModelFailure && error.kind !== 'permanent';
          if (!isPassing || isAboutSize(error) || failures === ATTEMPTS) throw error;
          const wait = Math.min(error.details.retryAfterMs ?? backoffMs(failures), LONGEST_WAIT_MS);
          await sleep(wait, undefined, { signal: this.#signal });
        }
      }
    });
  }

  promptly(texts: readonly string[]): Promise<Float32Array[]> {
    const limitMs = Math.min(this.#config.timeout_ms ?? TIMEOUT_MS, QUERY_TIMEOUT_MS);
    return fitted(texts, (input) => this.#request(input, limitMs));
  }

  async #request(texts: readonly string[], limitMs: number): Promise<Float32Array[]> {
    const { model, dimensions, base_url, api_key_env } = this.#config;
    const key = this.#key;
    // An empty text is refused by most.
    const input = texts.map((text) => text.trim() || '.');
    const timeLimit = AbortSignal.timeout(limitMs);
    try {
      const response = await this.#fetch(this.#url, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          ...(key && { authorization: `Bearer ${key}` }),
        },
        body: JSON.stringify({ model, input, dimensions, encoding_format: 'float' }),
        signal: AbortSignal.any([this.#signal, timeLimit]),
      });
      const text = await response.text();
      if (response.ok) return this.#vectorsIn(text, input.length);
      const responseHeaders = Object.fromEntries(response.headers);
      throw Object.assign(new Error(text), { statusCode: response.status, responseHeaders });
    } catch (error) {
      if (!timeLimit.aborted) {
        const key_env = api_key_env ?? 'api_key_env';
        throw classify(error, { base_url, key_env }, key ? [key] : []);
      }
      throw new ModelFailure(`${base_url} did not answer within ${limitMs / 1000} s.`, 'timeout');
    }
  }

  #vectorsIn(reply: string, count: number): Float32Array[] {
    const data = unlessUnreadable(() => Reply.parse(JSON.parse(reply)).data) ?? [];
    const lengths = new Set(data.map(({ embedding }) => embedding.length));
    if (data.length !== count || lengths.size > 1) {
      const fault = `${this.#config.base_url} does not answer with vectors of one length, one for each text.`;
      throw new ModelFailure(fault, 'permanent');
    }
    return data
      .sort((a, b) => (a.index ?? 0) - (b.index ?? 0))
      .map(({ embedding }) => normalised(Float32Array.from(embedding)));
  }
}

/** Endpoints do not tell their limits. So a refused batch is halved, and then a refused text. */
async function fitted(
  texts: readonly string[],
  send: (texts: readonly string[]) => Promise<Float32Array[]>,
): Promise<Float32Array[]> {
  try {
    return await send(texts);
  } catch (error) {
    if (!isAboutSize(error)) throw error;
    if (texts.length > 1) {
      const half = texts.length >> 1;
      const first = await fitted(texts.slice(0, half), send);
      return [...first, ...(await fitted(texts.slice(half), send))];
    }
    const [text = ''] = texts;
    if (text.length <= SHORT_CHARACTERS) throw error;
    return fitted([clip(text, text.length >> 1)], send);
  }
}

function isAboutSize(error: unknown): boolean {
  const status = error instanceof ModelFailure ? error.details.status : undefined;
  // llama.cpp says it with 500.
  if (status === 500) return /too (large|long)/i.test(String(error));
  return status === 400 || status === 413 || status === 422;
}
