import type { Message, ToolMessage } from '../../models/prompt.ts';
import type { Fact } from '../../protocol/history.ts';
import { textOf } from '../../protocol/parts.ts';
import { clip, headline } from '../../protocol/text.ts';

const CHARACTERS = { fresh: 500, old: 120 };
/** The share of the room in which the newest facts keep their length. */
const FRESH_SHARE = 0.5;
const NO_NEWS = /^\[(?:Digest|changed|exit|lines)\b/;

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

function factOf(message: Message): Fact | [] {
  if (message.role === 'tool') return factOfResult(message);
  const words = message.role === 'assistant' && headline(textOf(message.content), CHARACTERS.fresh);
  return words
    ? { topic: clip(words, CHARACTERS.old), text: `You said: ${words}`, vital: false }
    : [];
}

function factOfResult({ tool, title, output, failed, refused }: ToolMessage): Fact {
  const edits = !failed && (tool === 'edit_file' || tool === 'write_file');
  const reads = !failed && (tool === 'read_file' || tool === 'read_log');
  const lines = output.split('\n').filter((line) => line.trim());
  // A command says at its end how it went, and any other tool at its start.
  const gist =
    tool === 'run_command' && !refused
      ? [lines.at(-1), lines.find((line) => !NO_NEWS.test(line))]
      : lines.slice(0, 2);
  const text =
    edits || reads ? title : `${title} → ${headline(gist.join(' '), refused ? 400 : 160)}`;
  return { topic: title, text, vital: edits || refused };
}
