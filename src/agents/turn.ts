import { callModel, type ModelRequest, type Reply } from '../models/call.ts';
import { ModelFailure } from '../models/failure.ts';
import type { Models } from '../models/models.ts';
import { retryDelayMs, routeIndex } from '../models/retries.ts';
import { type EventDraft, giveUp } from '../protocol/events.ts';
import type { Part, Route } from '../protocol/models.ts';
import { callsOf } from '../protocol/parts.ts';
import type { TaskAgent } from '../protocol/task.ts';
import { newId } from '../store/hashes.ts';
import type { Conversation } from './conversation.ts';
import { liftWrittenCalls } from './written-calls.ts';

export type TurnContext = Omit<ModelRequest, 'instructions' | 'messages'> & {
  models: Models;
  /** The longest silence to bear, if that is less than the route's own limit. */
  patienceMs?: number;
};

const CUT_SHORT = {
  length:
    'its output limit or context window was reached. Raise max_output_tokens, or split the task',
  'content-filter': "the provider's content filter stopped it",
};

/** Asks the agent's model for its next reply, and returns the events that tell how that went. */
export async function takeTurn(
  agent: TaskAgent,
  conversation: Conversation,
  context: TurnContext,
): Promise<EventDraft[]> {
  const { messages } = conversation;
  const failures = conversation.outage?.failures ?? 0;
  const route = routeFor(agent, conversation, failures);
  const by = { agent: agent.id, model: route.name };
  const started = performance.now();

  let reply: Reply;
  try {
    reply = await callModel(route, { ...context, instructions: agent.instructions, messages });
  } catch (error) {
    if (!(error instanceof ModelFailure)) throw error;
    const failed = { type: 'model.failed', ...by, error: error.message } as const;
    if (!error.transient) return [failed, giveUp(`${route.name}: ${error.message}`)];
    const delay = retryDelayMs(failures + 1, agent.routes.length, error.retryAfterMs);
    const retry_at =
      delay === undefined ? undefined : new Date(context.models.now() + delay).toISOString();
    return [{ ...failed, retry_at }];
  }

  const tools = context.tools.map(({ name }) => name);
  const whole = reply.cutShort ? reply.content : liftWrittenCalls(reply.content, tools);
  const content = withUniqueIds(whole, conversation);
  const duration_ms = Math.round(performance.now() - started);
  const stuck = callsOf(content).length === 0 && reply.cutShort;
  return [
    { type: 'model.called', ...by, usage: reply.usage, duration_ms },
    { type: 'message.completed', ...by, content },
    ...(stuck ? [giveUp(`${route.name} did not finish its reply: ${CUT_SHORT[stuck]}.`)] : []),
  ];
}

/** A task stays with the model that last answered it, whose cache is warm. */
function routeFor({ routes }: TaskAgent, { messages }: Conversation, failures: number): Route {
  const last = messages.findLast((message) => message.role === 'assistant');
  const first = Math.max(
    0,
    routes.findIndex(({ name }) => name === last?.model),
  );
  return routes[routeIndex(first, failures, routes.length)] as Route;
}

/** Some servers leave ids out, or number each reply's calls from 0. */
function withUniqueIds(content: Part[], { messages }: Conversation): Part[] {
  const taken = new Set(messages.map((message) => (message.role === 'tool' ? message.callId : '')));
  return content.map((part) => {
    if (part.type !== 'call') return part;
    const id = part.id && !taken.has(part.id) ? part.id : `call_${newId()}`;
    taken.add(id);
    return { ...part, id };
  });
}
