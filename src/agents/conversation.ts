import { isDeepStrictEqual } from 'node:util';
import { foldOutage, type Outage } from '../models/outage.ts';
import type { Message } from '../models/prompt.ts';
import type { TaskEvent } from '../protocol/events.ts';
import { callsOf, textOf } from '../protocol/parts.ts';

/** One agent's side of a task, from which its next request is made. */
export interface Conversation {
  messages: readonly Message[];
  replies: number;
  outage?: Outage;
}

export const NEW_CONVERSATION: Conversation = { messages: [], replies: 0 };

export function foldConversation(conversation: Conversation, event: TaskEvent): Conversation {
  const add = (message: Message) => ({
    ...conversation,
    messages: [...conversation.messages, message],
  });
  switch (event.type) {
    case 'agent.prompted':
      return add({ role: 'user', text: event.text });
    case 'message.completed': {
      const { messages } = add({ role: 'assistant', model: event.model, content: event.content });
      return { messages, replies: conversation.replies + 1 };
    }
    case 'tool.executed': {
      const { call_id: callId, tool, output, status } = event;
      return add({ role: 'tool', callId, tool, output, failed: status !== 'ok' });
    }
    case 'model.failed':
      return { ...conversation, outage: foldOutage(conversation.outage, event) };
    case 'human.approval.resolved':
      return { ...conversation, outage: undefined };
    default:
      return conversation;
  }
}

/** What the agent said to end its turn, if it has: a reply without a call. */
export function finalWords({ messages }: Conversation): string | undefined {
  const last = messages.at(-1);
  const ended = last?.role === 'assistant' && callsOf(last.content).length === 0;
  return ended ? textOf(last.content) : undefined;
}

/** Whether the last `count` replies all made the same calls, and got the same results. */
export function isGoingInCircles({ messages }: Conversation, count: number): boolean {
  const period = messages.length - messages.findLastIndex(({ role }) => role === 'assistant');
  const recent = messages.slice(-period * count).map(essenceOf);
  const repeats = (message: unknown, index: number) =>
    isDeepStrictEqual(message, recent[index % period]);
  return recent.length === period * count && recent.every(repeats);
}

/** A message without its ids and asides, which differ each time. */
function essenceOf(message: Message): unknown {
  if (message.role === 'user') return message;
  if (message.role === 'tool') return message.output;
  return callsOf(message.content).map(({ tool, input }) => [tool, input]);
}
