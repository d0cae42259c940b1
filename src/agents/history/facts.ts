import { isFailure } from '../../memory/digests/signs.ts';
import type { Message, ToolMessage } from '../../models/prompt.ts';
import type { Fact } from '../../protocol/history.ts';
import { textOf } from '../../protocol/parts.ts';
import { clip, headline } from '../../protocol/text.ts';

const CHARACTERS = { fresh: 500, old: 120 };
/** The share of the room in which the newest facts keep their length. */
const FRESH_SHARE = 0.5;
const GIST_CHARACTERS = 160;
/** It says which lines were read. */
const HEADER = /^\[.{0,100}\](?=\n)/;
/** It says only what the call beside it does. */
const ANNOUNCEMENT =
  /^(?:(?:now|next|first),? )?(?:let me|let's|i'll|i will) (?:look|read|check|see|run|search)\b.{0,80}$/i;

/**
 * What stays of folded exchanges, in at most `room` characters: the newest at length, older ones
 * cut short, and the oldest not at all. A later fact on a topic replaces the earlier.
 */
export function factsAfter(
  known: readonly Fact[],
  folded: readonly Message[],
  room: number,
): Fact[] {
  const byTopic = new Map<string, Fact>();
  for (const fact of [...known, ...folded.flatMap(factOf)]) {
    byTopic.delete(fact.topic);
    byTopic.set(fact.topic, fact);
  }

  const all = [...byTopic.values()];
  const newestFirst = all.toReversed().sort((a, b) => Number(b.vital) - Number(a.vital));
  const kept = new Map<Fact, string>();
  let left = room;
  for (const fact of newestFirst) {
    const isFresh = fact.vital || left > room * (1 - FRESH_SHARE);
    const text = clip(fact.text, isFresh ? CHARACTERS.fresh : CHARACTERS.old);
    left -= text.length + 3;
    if (left >= 0) kept.set(fact, text);
  }
  return all.flatMap((fact) => (kept.has(fact) ? { ...fact, text: kept.get(fact) ?? '' } : []));
}

function factOf(message: Message): Fact | Fact[] {
  if (message.role === 'tool') return factsOfResult(message);
  const words =
    message.role === 'assistant' ? headline(textOf(message.content), CHARACTERS.fresh) : '';
  if (!words || ANNOUNCEMENT.test(words)) return [];
  return { topic: clip(words, CHARACTERS.old), text: `You said: ${words}`, vital: false };
}

function factsOfResult({ tool, title, output, failed, refused }: ToolMessage): Fact[] {
  const fact = (text: string, topic = title, vital = false) => ({ topic, text, vital });
  // Under a topic of its own, so that a later edit that fails does not hide it.
  const change = (paths: string) => fact(`You changed ${paths}`, `changed ${paths}`, true);
  if (refused) return [fact(`${title} → ${headline(output, 400)}`, `refused ${title}`, true)];
  if (!failed && /^(?:edit|write)_/.test(tool)) return [change(title.slice(tool.length + 1))];
  if (!failed && tool.startsWith('read_'))
    return [fact(`${title} ${HEADER.exec(output) ?? ''}`.trim())];
  if (tool !== 'run_command') {
    return [fact(`${title} → ${headline(output, failed ? CHARACTERS.old / 2 : CHARACTERS.fresh)}`)];
  }

  const lines = output.split('\n').map((line) => clip(line, GIST_CHARACTERS));
  const telling = (failed && lines.find(isFailure)) || lines.find((line) => /^[^[]/.test(line));
  const [, changed] = /^\[changed: (.*)\]$/m.exec(output) ?? [];
  const gist = headline(`${lines.at(-1)} ${telling ?? ''}`, GIST_CHARACTERS);
  return [fact(`${title} → ${gist}`), ...(changed ? [change(changed)] : [])];
}
