import type { LanguageModelV4Usage } from '@ai-sdk/provider';
import type { Route } from '../protocol/models.ts';
import { plural } from '../protocol/text.ts';
import { ModelFailure } from './failure.ts';
import { type Message, sentOf } from './prompt.ts';
import { routesForSize } from './rules.ts';

export const CHARACTERS_PER_TOKEN = 4;
/** In the words of OpenAI, Anthropic, Google, Bedrock, llama.cpp and vLLM, and in our own. */
const TOO_LONG =
  /context[ _](?:length|window|size|limit)|(?:prompt|input) is too long|token count.{0,30} exceeds/i;
const ADVICE = 'Give the model a larger window, use another model, or split the task.';

export function estimateTokens(
  fixed: string,
  messages: readonly Message[],
  sizeOf = (text: string) => text.length,
): number {
  const sizes = messages.flatMap((message) => {
    if (message.role === 'user') return sizeOf(message.text);
    if (message.role === 'tool') return sizeOf(sentOf(message));
    return message.content.map((part) => {
      if (part.type === 'call') return sizeOf(JSON.stringify(part.input));
      return part.type === 'text' ? sizeOf(part.text) : 0;
    });
  });
  return Math.round(sizes.reduce((sum, size) => sum + size, fixed.length) / CHARACTERS_PER_TOKEN);
}

export function fits({ context_window }: Route, estimate: number): boolean {
  return !context_window || estimate <= context_window;
}

/** That of the roomiest model for a request of this size. */
export function windowOf(routes: readonly Route[], size: number): number {
  return Math.max(
    0,
    ...routesForSize(routes, size).map((route) => route.context_window ?? Infinity),
  );
}

export function saysTooLong(error: string): boolean {
  return TOO_LONG.test(error);
}

export function demandFit(route: Route, estimate: number): void {
  if (fits(route, estimate)) return;
  const sizes = `about ${plural(estimate, 'token')}, but the context window is ${route.context_window}`;
  throw new ModelFailure(`The request has ${sizes}. ${ADVICE}`, 'permanent', { sent: false });
}

/**
 * Ollama cuts a prompt down to its window without a word, and the model then answers a question
 * that nobody asked. The sign is a count that sits at a power of two, far below what was sent.
 */
export function demandUncut(
  { api, base_url }: Route,
  { instructions, messages }: { instructions: string; messages: readonly Message[] },
  billed: LanguageModelV4Usage,
): void {
  const counted = billed.inputTokens.total ?? 0;
  const isLocal = api === 'openai-chat' && base_url.startsWith('http:');
  const window = 2 ** Math.round(Math.log2(counted));
  const atWindow = window >= 2048 && Math.abs(counted - window) < window * 0.03;
  if (!isLocal || !atWindow) return;
  // A run of spaces or dashes takes about one token.
  const estimate = estimateTokens(
    instructions,
    messages,
    (text) => text.replace(/(\W)\1+/g, '$1').length,
  );
  if (estimate < counted * 1.5) return;
  const sizes = `read only ${counted} of about ${plural(estimate, 'token')}`;
  throw new ModelFailure(
    `The server ${sizes}: its context window is too small. ${ADVICE}`,
    'permanent',
    { billed },
  );
}
