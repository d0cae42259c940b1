import { isDeepStrictEqual } from 'node:util';
import type { Message } from '../models/prompt.ts';
import { callsOf } from '../protocol/parts.ts';
import type { Conversation } from './conversation.ts';

/** How often a run of one, two, three or four replies may come in a row. */
const MAX_REPEATS = [8, 4, 4, 4];

/** Test runners print their time, which would make each run look new. */
const DURATION = /\b\d+(?:\.\d+)? ?(?:ms|s|seconds)\b|duration_ms:? [\d.]+|\blog\d+\w*/g;

/** Says how the agent goes in circles, if its last calls and their results only repeat. */
export function circleOf({ messages }: Conversation): string | undefined {
  const exchanges = lastExchanges(messages, 16);
  const isLike = (index: number, other: number) => {
    const [a, b] = [exchanges[index], exchanges[other]];
    // Calls are compared first, since they are short and nearly always differ.
    return a && b && isDeepStrictEqual(a.calls, b.calls) && timeless(a) === timeless(b);
  };
  const repeats = MAX_REPEATS.find((count, index) => {
    const period = index + 1;
    const length = period * count;
    // A single call that repeats has its own, higher limit.
    if (period > 1 && exchanges.slice(0, period).every((_, at) => isLike(at, 0))) return false;
    for (let at = period; at < length; at++) if (!isLike(at, at - period)) return false;
    return true;
  });
  return repeats ? `the same calls had the same results ${repeats} times in a row` : undefined;
}

interface Exchange {
  calls: unknown[];
  outputs: string[];
}

/** Newest first, and only since the agent was last told anything. */
function lastExchanges(messages: readonly Message[], limit: number): Exchange[] {
  const exchanges: Exchange[] = [];
  let outputs: string[] = [];
  for (let at = messages.length - 1; exchanges.length < limit; at--) {
    const message = messages[at];
    if (!message || message.role === 'user') break;
    if (message.role === 'tool') outputs.push(message.output);
    else {
      const calls = callsOf(message.content).map(({ tool, input }) => [tool, input]);
      exchanges.push({ calls, outputs });
      outputs = [];
    }
  }
  return exchanges;
}

function timeless({ outputs }: Exchange): string {
  return outputs.join('\n').replace(DURATION, '');
}
