import type { Turn } from '../../protocol/sessions.ts';
import { forEachTerm, type Term, termOf } from '../ranking/terms.ts';
import { FILLERS } from '../ranking/vocabulary.ts';

const MOST = 2;
/** What is asked for stands at the start of a message, and so does the gist of a reply. */
const READ_CHARACTERS = 1000;
/** A word in more turns than this points at none of them. */
const RARE_TURNS = 4;
/** So much of the weight of the goal's words must be found in a turn. */
const LEAST_SHARE = 0.4;

const NO_SUBJECT = new Set([...FILLERS].map(termOf));

/** The turns that share rare words with the goal, oldest first. */
export function recall(turns: readonly Turn[], goal: string): Turn[] {
  const wanted = termsOf(goal).filter((term) => !NO_SUBJECT.has(term));
  const holders = new Map(wanted.map((term) => [term, [] as Turn[]]));
  for (const turn of turns) {
    const { text, end } = turn;
    for (const term of termsOf(text, end?.reply ?? '', String(end?.files)))
      holders.get(term)?.push(turn);
  }

  const scores = new Map<Turn, number>();
  const candidates = new Set<Turn>();
  let total = 0;
  for (const some of holders.values()) {
    const weight = Math.log(1 + turns.length / (some.length || turns.length));
    total += weight;
    for (const turn of some) {
      scores.set(turn, (scores.get(turn) ?? 0) + weight);
      if (some.length <= RARE_TURNS) candidates.add(turn);
    }
  }
  return [...scores]
    .filter(([turn, score]) => candidates.has(turn) && score >= total * LEAST_SHARE)
    .sort(([a, first], [b, second]) => second - first || b.number - a.number)
    .slice(0, MOST)
    .map(([turn]) => turn)
    .sort((a, b) => a.number - b.number);
}

function termsOf(...texts: string[]): Term[] {
  const terms = new Set<Term>();
  for (const text of texts) forEachTerm(text.slice(0, READ_CHARACTERS), (term) => terms.add(term));
  return [...terms];
}
