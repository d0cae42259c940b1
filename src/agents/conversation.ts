import { foldOutage, type Outage } from '../models/outage.ts';
import type { Message } from '../models/prompt.ts';
import type { TaskEvent } from '../protocol/events.ts';
import { callsOf, textOf } from '../protocol/parts.ts';
import { folded, type History, PRICE } from './history/folding.ts';
import { withoutRepeats } from './history/repeats.ts';
import { titleOf } from './history/titles.ts';

/** One agent's side of a task, from which its next request is made. */
export interface Conversation extends History {
  replies: number;
  /** The version of each topic that it has last been told. */
  told: ReadonlyMap<string, string>;
  /** The hash of each file as it last saw it, by path. */
  seen: ReadonlyMap<string, string>;
  /** Its replies in a row of which nothing could be used. */
  misses: number;
  outage?: Outage;
  /** Learned from a model that refused a request as too long. */
  window?: number;
}

export const NEW_CONVERSATION: Conversation = {
  messages: [],
  brief: [],
  facts: [],
  dropped: 0,
  saved: 0,
  replies: 0,
  told: new Map(),
  seen: new Map(),
  misses: 0,
};

export function foldConversation(conversation: Conversation, event: TaskEvent): Conversation {
  const { messages, brief, replies, told, seen, misses, saved, dropped } = conversation;
  const add = (message: Message, lasting?: string, topics?: Record<string, string>) => ({
    ...conversation,
    messages: [...messages, message],
    brief: lasting ? [...brief, lasting] : brief,
    told: topics ? new Map([...told, ...Object.entries(topics)]) : told,
  });
  switch (event.type) {
    case 'agent.prompted':
      return {
        ...add({ role: 'user', text: event.text }, event.repair ? '' : event.text, event.told),
        misses: event.repair ? misses + 1 : 0,
      };
    case 'message.completed': {
      const { model, content } = event;
      return {
        ...add({ role: 'assistant', model, content }),
        replies: replies + 1,
        saved: saved + dropped * PRICE.cached,
        outage: undefined,
      };
    }
    case 'tool.executed': {
      const { call_id: callId, tool, output, status, rules } = event;
      const reply = messages.findLast((message) => message.role === 'assistant');
      const call = callsOf(reply?.content ?? []).find(({ id }) => id === callId);
      const result = {
        role: 'tool',
        callId,
        tool,
        title: titleOf(tool, call?.input),
        output,
        rules,
      } as const;
      const ending = { failed: status !== 'ok', refused: status === 'refused' };
      const isFirst = messages.at(-1)?.role === 'assistant';
      return {
        ...add(withoutRepeats({ ...result, ...ending }, messages), rules, event.told),
        seen: event.seen ? new Map(seen).set(event.seen.path, event.seen.hash) : seen,
        misses: event.malformed ? misses + Number(isFirst) : 0,
      };
    }
    case 'history.folded':
      return {
        ...conversation,
        ...folded(conversation, event),
        ...(event.window && { window: event.window, outage: undefined }),
      };
    case 'model.failed':
      return { ...conversation, outage: foldOutage(conversation.outage, event) };
    case 'human.approval.resolved':
      return freshStart(
        event.note ? add({ role: 'user', text: event.note }, event.note) : conversation,
      );
    default:
      return conversation;
  }
}

/** With its failures forgiven. */
export function freshStart(conversation: Conversation): Conversation {
  return { ...conversation, misses: 0, outage: undefined };
}

/** What the agent said to end its turn, if it has: a reply without a call. */
export function finalWords({ messages }: Conversation): string | undefined {
  const last = messages.at(-1);
  const ended = last?.role === 'assistant' && callsOf(last.content).length === 0;
  return ended ? textOf(last.content) : undefined;
}

/** Its last reply as it was written, calls and all. */
export function lastReply({ messages }: Conversation): string {
  const { content = [] } = messages.findLast((message) => message.role === 'assistant') ?? {};
  const calls = callsOf(content).map(
    ({ tool, input }) => `${tool} ${typeof input === 'string' ? input : JSON.stringify(input)}`,
  );
  return [textOf(content), ...calls].join('\n').trim();
}
