import type { JSONSchema7 } from '@ai-sdk/provider';
import type { Environment } from '../protocol/environment.ts';
import type { Route, Usage } from '../protocol/models.ts';
import { priceUsage } from './cost.ts';
import { readKey } from './credentials.ts';
import { classify } from './failure.ts';
import { networkFor } from './network.ts';
import { type Message, toPrompt } from './prompt.ts';
import { connectModel } from './providers.ts';
import { type RawReply, readReply } from './reply.ts';
import { demandFit, demandUncut, estimateTokens } from './window.ts';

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
  credentials: Environment;
  signal: AbortSignal;
  onText(text: string): void;
}

export type Reply = Omit<RawReply, 'usage'> & { usage: Usage };

/** The vendors' own packages leave the temperature out for models that would refuse it. */
const TEMPERATURES = { precise: 0, balanced: undefined, creative: 1 };

/** Makes one attempt at one reply, and throws a `ModelFailure` if it does not come whole. */
export async function callModel(route: Route, request: ModelRequest): Promise<Reply> {
  const { instructions, messages, tools, credentials } = request;
  const key = route.key_env && readKey(credentials, route.key_env);
  try {
    const estimate = estimateTokens(instructions + JSON.stringify(tools), messages);
    demandFit(route, estimate);

    const model = await connectModel(route, key, networkFor(route.base_url, credentials));
    const { stream } = await model.doStream({
      prompt: toPrompt(instructions, messages, route.name),
      // OpenAI's Responses API is strict unless told otherwise, and then allows no optional field.
      tools: tools.map((tool) => ({
        type: 'function',
        ...tool,
        strict: route.api === 'openai-responses' ? false : undefined,
      })),
      maxOutputTokens: route.max_output_tokens,
      temperature: TEMPERATURES[route.style],
      providerOptions: { openai: { store: false, promptCacheKey: request.cacheKey } },
      abortSignal: request.signal,
    });
    const reply = await readReply(stream, request.onText);

    demandUncut(route, estimate, reply.usage.inputTokens.total);
    return { ...reply, usage: priceUsage(reply.usage, route.price) };
  } catch (error) {
    request.signal.throwIfAborted();
    throw classify(error, route, key);
  }
}
