import type { JSONSchema7 } from '@ai-sdk/provider';
import type { Environment } from '../protocol/environment.ts';
import type { Route, Usage } from '../protocol/models.ts';
import { priceUsage } from './cost.ts';
import { headersIn, type Key, keyIn, readKey, secretVariables } from './credentials.ts';
import { classify, ModelFailure } from './failure.ts';
import { limitSilence } from './fetch.ts';
import { keySourceFor, yieldedSecrets } from './key-command.ts';
import { networkFor } from './network.ts';
import { fillTemplate, type Message, toPrompt } from './prompt.ts';
import { connectModel } from './providers.ts';
import { type RawReply, readReply } from './reply.ts';
import { demandFit, demandUncut } from './window.ts';

export interface ToolOffer {
  name: string;
  description: string;
  inputSchema: JSONSchema7;
}

export interface ModelRequest {
  instructions: string;
  messages: readonly Message[];
  tools: readonly ToolOffer[];
  /** The same for requests that share a prefix, so that they reach the same cache. */
  cacheKey: string;
  /** Which agent of which task asks. */
  caller: string;
  credentials: Environment;
  signal: AbortSignal;
  /** The longest silence to bear, if that is less than the route's own limit. */
  patienceMs?: number;
  onText(text: string): void;
}

export type Reply = Omit<RawReply, 'usage'> & { usage: Usage };

/** A key from a command may have expired early, which AWS says with 403. */
const KEY_REFUSED = [401, 403];

/** Makes one attempt at one reply, and throws a `ModelFailure` if it does not come whole. */
export async function callModel(
  route: Route,
  request: ModelRequest,
  estimate: number,
  now: () => number,
): Promise<Reply> {
  demandFit(route, estimate);
  if (!route.key_command) return send(route, request, keyIn(request.credentials, route));

  const source = keySourceFor(route.key_command);
  const key = await source.key(now, request.signal);
  try {
    return await send(route, request, key);
  } catch (error) {
    const status = error instanceof ModelFailure ? error.details.status : undefined;
    if (!KEY_REFUSED.includes(status ?? 0)) throw error;
    source.discard(key);
    return send(route, request, await source.key(now, request.signal));
  }
}

async function send(route: Route, request: ModelRequest, key?: Key) {
  const { instructions, messages, tools, credentials, signal, patienceMs = Infinity } = request;
  try {
    // A submitter's own proxy and certificates could read a key that is not theirs.
    const network = networkFor(route.base_url, route.key_command ? process.env : credentials);
    const { model, sampling } = await connectModel(route, key, network);
    limitSilence(signal, Math.min(route.timeout_ms, patienceMs));
    const { stream } = await model.doStream({
      prompt: toPrompt(fillTemplate(route.prompt_template, instructions), messages, route),
      // OpenAI's Responses API is strict unless told otherwise, and then allows no optional field.
      tools: tools.map((tool) => ({
        type: 'function',
        ...tool,
        strict: route.api === 'openai-responses' || route.api === 'azure' ? false : undefined,
      })),
      maxOutputTokens: route.max_output_tokens,
      ...sampling,
      headers: headersIn(credentials, route),
      providerOptions: { openai: { store: false, promptCacheKey: request.cacheKey } },
      abortSignal: signal,
    });
    const reply = await readReply(stream, request.onText);

    demandUncut(route, request, reply.usage);
    return { ...reply, usage: priceUsage(reply.usage, route.price) };
  } catch (error) {
    signal.throwIfAborted();
    const inVariables = secretVariables(route).flatMap((name) => readKey(credentials, name) ?? []);
    throw classify(error, route, [...inVariables, ...yieldedSecrets()]);
  }
}
