import { attemptReply } from '../models/attempt.ts';
import type { ModelRequest } from '../models/call.ts';
import type { Models } from '../models/models.ts';
import { estimateTokens, saysTooLong, windowOf } from '../models/window.ts';
import { type EventDraft, giveUp } from '../protocol/events.ts';
import type { Part } from '../protocol/models.ts';
import { callsOf } from '../protocol/parts.ts';
import type { TaskAgent } from '../protocol/task.ts';
import { newId } from '../store/hashes.ts';
import type { Conversation } from './conversation.ts';
import { foldDue, foldToFit } from './history/folding.ts';
import { liftWrittenCalls } from './written-calls.ts';

export type TurnContext = Omit<ModelRequest, 'instructions' | 'messages'> & { models: Models };

/** A window is taken to be this share of a request that was too long for it. */
const SHRINK = 0.9;

const CUT_SHORT = {
  length:
    'its output limit or context window was reached. Raise max_output_tokens, or split the task',
  'content-filter': "the provider's content filter stopped it",
};

/**
 * Asks the agent's model for its next reply, or first folds its history. Returns the events that
 * tell how that went.
 */
export async function takeTurn(
  agent: TaskAgent,
  conversation: Conversation,
  context: TurnContext,
): Promise<EventDraft[]> {
  const { messages, outage } = conversation;
  const request = { ...context, instructions: agent.instructions ?? agent.summary, messages };
  const fixed = request.instructions + JSON.stringify(context.tools);
  const size = estimateTokens(fixed, messages);
  const window = Math.min(windowOf(agent.routes, size), conversation.window ?? Infinity);
  const due = foldDue(conversation, fixed, window);
  if (due) return [{ type: 'history.folded', agent: agent.id, ...due }];

  const attempt = await attemptReply(agent, outage, request, context.models);
  const { route, duration_ms } = attempt;
  const by = { agent: agent.id, model: route.name };
  if ('failed' in attempt) {
    const { failed, verdict, usage } = attempt;
    const smaller = Math.round(size * SHRINK);
    const fold = verdict && saysTooLong(verdict) && foldToFit(conversation, fixed, smaller);
    const next: EventDraft | undefined = fold
      ? { type: 'history.folded', agent: agent.id, ...fold, window: smaller }
      : verdict
        ? giveUp(verdict)
        : undefined;
    return [
      ...(usage ? [{ type: 'model.called', ...by, usage, duration_ms: 0 } as const] : []),
      { type: 'model.failed', ...by, ...failed, duration_ms },
      ...(next ? [next] : []),
    ];
  }

  const { reply } = attempt;
  const tools = context.tools.map(({ name }) => name);
  const whole = reply.cutShort ? reply.content : liftWrittenCalls(reply.content, tools);
  const content = withUniqueIds(whole, conversation);
  const stuck = callsOf(content).length === 0 && reply.cutShort;
  return [
    { type: 'model.called', ...by, usage: reply.usage, duration_ms },
    { type: 'message.completed', ...by, content },
    ...(stuck ? [giveUp(`${route.name} did not finish its reply: ${CUT_SHORT[stuck]}.`)] : []),
  ];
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
