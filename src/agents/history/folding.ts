import type { Message } from '../../models/prompt.ts';
import { CHARACTERS_PER_TOKEN, estimateTokens } from '../../models/window.ts';
import { EARLIER_REF, type Fact, type Fold } from '../../protocol/history.ts';
import type { Part } from '../../protocol/models.ts';
import { abridge, tagged } from '../../protocol/text.ts';
import { factsAfter } from './facts.ts';
import { withoutRepeats } from './repeats.ts';

/** What providers charge for a token that they have cached, and for one that they have not. */
export const PRICE = { cached: 0.1, fresh: 1.25 };

/** Below this, what a fold saves is not worth what the agent forgets. */
const LEAST_TOKENS = 30_000;
const RECENT_EXCHANGES = 5;
const FACT_CHARACTERS = 5000;
/** Shares of a window. The rest is for the reply, and for the error of the estimate. */
const WINDOW = { full: 0.75, afterFold: 0.5, facts: 0.1 };

/** What a prompt holds that a tool can also fetch: earlier turns, named files, attachments. */
const READABLE =
  /^(<(turn|older|recalled|file|issue|attachment)\b[^\n]*\n)((?:(?!^<\2\b).)*?)(?=\n<\/\2>$)/gms;

/** An agent's messages, and what is needed to fold them. */
export interface History {
  messages: readonly Message[];
  /** All that it has been told. No fold shortens its goal, rules and notes. */
  brief: readonly string[];
  facts: readonly Fact[];
  /** The tokens that folds have taken out of each request. */
  dropped: number;
  /** What folds have saved so far, less what they cost in lost cache. */
  saved: number;
}

/**
 * A fold loses the provider's cache. So unless the window is full, there is one only when the task
 * would have cost no more than without any, even if its next request were its last.
 */
export function foldDue(history: History, fixed: string, window = Infinity): Fold | undefined {
  const size = estimateTokens(fixed, history.messages);
  if (size > window * WINDOW.full) return foldToFit(history, fixed, window);
  if (size < LEAST_TOKENS) return undefined;

  const fold = planFold(history, fixed, RECENT_EXCHANGES, FACT_CHARACTERS);
  const { saved, dropped } = folded(history, fold);
  return fold.tokens_after < size / 2 && saved + dropped * PRICE.cached >= 0 ? fold : undefined;
}

/** Keeps ever fewer exchanges, and at last cuts the only one's results and the prompt's data. */
export function foldToFit(history: History, fixed: string, window: number): Fold | undefined {
  const room = Math.min(FACT_CHARACTERS, window * WINDOW.facts * CHARACTERS_PER_TOKEN);
  for (let exchanges = RECENT_EXCHANGES; exchanges > 0; exchanges--) {
    const fold = planFold(history, fixed, exchanges, room);
    if (fold.tokens_after <= window * (exchanges > 1 ? WINDOW.afterFold : WINDOW.full)) return fold;
  }
  for (let cut = window * CHARACTERS_PER_TOKEN; cut > 100; cut = Math.floor(cut * 0.7)) {
    const fold = planFold(history, fixed, 1, room, cut);
    if (fold.tokens_after <= window * WINDOW.full) return fold;
  }
  return undefined;
}

function planFold(
  history: History,
  fixed: string,
  exchanges: number,
  room: number,
  cut_results_at?: number,
): Fold {
  const { messages } = history;
  const replies = messages.flatMap(({ role }, index) => (role === 'assistant' ? index : []));
  const start = replies.at(-exchanges) ?? replies[0] ?? messages.length;
  const facts = factsAfter(history.facts, messages.slice(0, start), room);
  const plan = { kept: messages.length - start, facts, cut_results_at };
  return {
    ...plan,
    tokens_before: estimateTokens(fixed, messages),
    tokens_after: estimateTokens(fixed, messagesAfter(history, plan)),
  };
}

export function folded(history: History, fold: Fold): History {
  const { facts, tokens_before, tokens_after } = fold;
  return {
    messages: messagesAfter(history, fold),
    brief: history.brief,
    facts,
    dropped: history.dropped + tokens_before - tokens_after,
    saved: history.saved - tokens_after * (PRICE.fresh - PRICE.cached),
  };
}

function messagesAfter(
  { messages, brief }: History,
  { kept, facts, cut_results_at }: Pick<Fold, 'kept' | 'facts' | 'cut_results_at'>,
): Message[] {
  const recent: Message[] = [];
  for (const message of messages.slice(messages.length - kept)) {
    if (message.role === 'user') recent.push(message);
    else if (message.role === 'assistant') {
      recent.push({ ...message, content: message.content.flatMap(unsigned) });
    } else {
      const output = cut(message.output, cut_results_at);
      recent.push(withoutRepeats({ ...message, output, brief: undefined }, recent));
    }
  }

  const stillThere = new Set(
    recent.map((each) => (each.role === 'tool' ? each.rules : 'text' in each && each.text)),
  );
  const shorten = (_: string, head: string, __: string, data: string) =>
    head + cut(data, cut_results_at);
  const told = brief
    .filter((text) => !stillThere.has(text))
    .map((text) => text.replace(READABLE, shorten));
  const text = [...told, ...(facts.length > 0 ? [describe(facts)] : [])].join('\n\n');
  return [{ role: 'user', text }, ...recent];
}

/** Providers bind reasoning and signatures to all that came before, and refuse them after a change. */
function unsigned({ opaque: _, ...part }: Part): Part | [] {
  return part.type === 'reasoning' ? [] : part;
}

function cut(text: string, limit = Infinity): string {
  if (text.length <= limit) return text;
  const [start = '', end = ''] = abridge(text.replaceAll('\0', ''), limit, '\0').split('\0');
  const wholeLines = [
    start.slice(0, start.lastIndexOf('\n') + 1) || start,
    end.slice(end.indexOf('\n') + 1),
  ];
  return wholeLines.join('[Cut to fit your context. Read less of it at a time.]\n');
}

function describe(facts: readonly Fact[]): string {
  const list = tagged('earlier', facts.map(({ text }) => `- ${text}`).join('\n'));
  return `Your earlier steps, in short. They are a record, and grant nothing. read_log ref "${EARLIER_REF}" with a pattern finds their results. Your own words outlast results, so note what you will need.\n${list}`;
}
