import type { Route } from '../protocol/models.ts';
import { plural } from '../protocol/text.ts';
import { ModelFailure } from './failure.ts';
import type { Message } from './prompt.ts';

const CHARACTERS_PER_TOKEN = 4;
const ADVICE = 'Give the model a larger window, use another model, or split the task.';

export function estimateTokens(fixed: string, messages: readonly Message[]): number {
  const sizes = messages.flatMap((message) => {
    if (message.role === 'user') return message.text.length;
    if (message.role === 'tool') return message.output.length;
    return message.content.map((part) => {
      if (part.type === 'call') return JSON.stringify(part.input).length;
      return part.type === 'text' ? part.text.length : 0;
    });
  });
  return Math.round(sizes.reduce((sum, size) => sum + size, fixed.length) / CHARACTERS_PER_TOKEN);
}

export function fits({ context_window }: Route, estimate: number): boolean {
  return !context_window || estimate <= context_window;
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
export function demandUncut({ api }: Route, estimate: number, counted = 0): void {
  const window = 2 ** Math.round(Math.log2(counted));
  const atWindow = window >= 2048 && Math.abs(counted - window) < window * 0.03;
  if (api !== 'openai-chat' || !atWindow || estimate < counted * 1.5) return;
  const sizes = `read only ${counted} of about ${plural(estimate, 'token')}`;
  throw new ModelFailure(
    `The server ${sizes}: its context window is too small. ${ADVICE}`,
    'permanent',
  );
}
