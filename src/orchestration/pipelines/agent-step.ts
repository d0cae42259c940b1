import { circleOf } from '../../agents/circles.ts';
import { type Conversation, finalWords, lastReply } from '../../agents/conversation.ts';
import { formatOf, readOutput } from '../../agents/output.ts';
import { onlyReads } from '../../protocol/intents.ts';
import type { TaskAgent } from '../../protocol/task.ts';
import { summarize } from '../../protocol/task-record.ts';
import { type Action, append, fail } from '../actions.ts';
import { indexCanAnswer, whyNoModel } from '../answers/fallback.ts';
import { workersOf } from '../jobs/jobs.ts';
import { MAX_TIMEOUTS } from '../jobs/timeout.ts';
import { conversationOf, type TaskState } from '../task-state.ts';
import { continueProofs } from './proofs.ts';

const MAX_MISSES = 3;

/** The agent loop: ask the model, answer its calls, and ask again until it makes none. */
export function continueAgent(
  state: TaskState,
  step: string,
  agent: TaskAgent,
  now: number,
): Action {
  const conversation = conversationOf(state, agent.id);
  const words = finalWords(conversation);
  if (words !== undefined) return endTurn(state, step, agent, words);
  if (conversation.misses >= MAX_MISSES) return askAboutMisses(agent, conversation);

  const circle = circleOf(conversation);
  if (circle) return fail(`No progress: ${circle}.`);
  if (conversation.replies >= agent.max_steps) {
    return fail(`The ${agent.id} did not finish in ${agent.max_steps} model calls.`, 'budget');
  }

  const { outage } = conversation;
  const reason =
    !state.spec.job && indexCanAnswer(state.spec, agent) && whyNoModel(agent, conversation);
  if (reason) return { kind: 'answer_from_index', agent: agent.id, reason };
  if (!outage) return { kind: 'call_model', agent };
  if (outage.timeouts >= MAX_TIMEOUTS && state.spec.assignment?.has_successor) {
    return fail(`The ${agent.id} timed out ${MAX_TIMEOUTS} times.`, 'timeout');
  }
  if (!outage.retryAt) {
    const question = { title: 'Try the model again?', reason: outage.error };
    return { kind: 'ask_person', approval: { kind: 'outage', ...question } };
  }
  const until = Date.parse(outage.retryAt);
  return until > now ? { kind: 'sleep', until } : { kind: 'call_model', agent };
}

function endTurn(state: TaskState, step: string, agent: TaskAgent, words: string): Action {
  const workers = workersOf(state.spec).map(({ id }) => id);
  // A coder's silence can be true to its work. An answer has nothing but its words.
  const isBlank = words.trim() === '' && onlyReads(state.spec.intent);
  const result = isBlank ? { problem: 'It was empty.' } : readOutput(agent, words, workers);
  if ('problem' in result) {
    const text = `Your reply cannot be used. ${result.problem}\nSend the whole of it again, mended.`;
    const format = formatOf(agent);
    return append({ type: 'agent.prompted', agent: agent.id, text, format, repair: true });
  }
  return (
    continueProofs(state, step, agent.id) ??
    append({ type: 'step.finished', step, agent: agent.id, ...result })
  );
}

function askAboutMisses({ id }: TaskAgent, conversation: Conversation): Action {
  const last = conversation.messages.at(-1);
  const fault = last?.role === 'user' ? last.text : last?.role === 'tool' ? last.output : '';
  const reason = [
    `${MAX_MISSES} replies in a row could not be used. The last was:`,
    summarize(lastReply(conversation)) || '(empty)',
    `It was told: ${summarize(fault)}`,
    'A yes may have a note for it. `agency retry --model` tries another model.',
  ].join('\n');
  const title = `Let the ${id} try again?`;
  return { kind: 'ask_person', approval: { kind: 'output', title, reason } };
}
