import type { Block } from '../blocks/outline.ts';
import type { Document } from './document.ts';
import type { Referent } from './mentions.ts';
import type { Question } from './question.ts';

/** All that speaks for one file and its blocks. */
export interface Evidence {
  document: Document;
  /** How likely a file of its kind is to be wanted, up to 1. */
  prior: number;
  words: { file: number; blocks: number[] };
  cosines: ArrayLike<number>;
  referents: Referent[];
}

export interface Ranked {
  path: string;
  block: Block;
  score: number;
}

/** What the best in each respect earns. `exact` is enough to put a definition first. */
const WORTH = { block: 1, file: 1.5, meaning: 0.5, exact: 3 };
/** Meaning is worth up to so much more, the less of the query any block has in words. */
const MEANING_WITHOUT_WORDS = 3;
/** A block that answers in the query's own words scores at least this share of their weight. */
const ANSWERED = 0.75;
/** What lies between definitions is mostly imports. */
const UNNAMED = 0.8;
/** Each further hit in a file is worth so much of the one before. */
const REPEATED = 0.5;
/** Sums that are taken in another order differ in their last digits. */
const ROUNDING = 1 + 1e-9;

function largest(values: ArrayLike<number>): number {
  let most = 0;
  for (let at = 0; at < values.length; at++)
    if ((values[at] as number) > most) most = values[at] as number;
  return most;
}

/** The factors that bring the best in each respect to its worth. */
function scalesOf(all: readonly Evidence[], { concepts, isExact, isLong }: Question): typeof WORTH {
  const best = (measure: (evidence: Evidence) => number) =>
    all.reduce((most, each) => Math.max(most, each.prior * measure(each)), 0) || 1;
  const bestFit = ({ referents }: Evidence) => largest(referents.map(({ fit }) => fit));
  const bestBlock = best(({ words }) => largest(words.blocks));
  const asked = concepts.reduce((sum, { weight }) => sum + weight, 0);
  // No block has most of a long text, so there the lack says nothing.
  const unmet = isLong ? 0 : 1 - Math.min(1, bestBlock / (ANSWERED * asked));
  return {
    block: WORTH.block / bestBlock,
    file: WORTH.file / best(({ words }) => words.file),
    meaning:
      (WORTH.meaning + MEANING_WITHOUT_WORDS * unmet) / best(({ cosines }) => largest(cosines)),
    exact: isExact ? WORTH.exact / best(bestFit) : 1,
  };
}

/** A block's score has a part that is its own, and one that it shares with all in its file. */
function scoresOf({ document, prior, words, cosines, referents }: Evidence, scales: typeof WORTH) {
  const fits = new Map<number | undefined, number>();
  for (const { block, fit } of referents) fits.set(block, Math.max(fit, fits.get(block) ?? 0));
  const shared = scales.file * words.file + scales.exact * (fits.get(undefined) ?? 0);
  const own = words.blocks.map(
    (score, at) => scales.block * score + scales.meaning * Math.max(0, cosines[at] ?? 0),
  );
  for (const [block, fit] of fits) {
    if (block !== undefined) own[block] = (own[block] as number) + scales.exact * fit;
  }
  const scoreAt = (at: number) =>
    prior * (document.outline.blocks[at]?.name ? 1 : UNNAMED) * (shared + (own[at] as number));
  let best = 0;
  for (let at = 0; at < own.length; at++) best = Math.max(best, scoreAt(at));
  return { document, path: document.path, score: best, own, scoreAt };
}

/** A file's best block, then others that match, less any that holds one already listed. */
function hitsIn({ document, path, own, scoreAt }: ReturnType<typeof scoresOf>, limit: number) {
  const hits: Ranked[] = [];
  for (const at of [...own.keys()].sort((a, b) => scoreAt(b) - scoreAt(a))) {
    if (hits.length === limit) break;
    const block = document.outline.blocks[at] as Block;
    const holds = (hit: Ranked) => block.start <= hit.block.start && hit.block.end <= block.end;
    if (hits.length > 0 && (own[at] === 0 || hits.some(holds))) continue;
    hits.push({ path, block, score: scoreAt(at) * REPEATED ** hits.length });
  }
  return hits;
}

/** Paths settle a tie, so that the order in which files were indexed does not. */
function first<Item extends Omit<Ranked, 'block'>>(items: Item[], limit: number): Item[] {
  const byPath = (a: Item, b: Item) => Number(a.path > b.path) - Number(a.path < b.path);
  return items.sort((a, b) => b.score - a.score || byPath(a, b)).slice(0, limit);
}

/** No block of the file scores more, since none is better than the best in each respect. */
function ceilingOf({ prior, words, cosines, referents }: Evidence, scales: typeof WORTH): number {
  const named = referents.reduce((sum, { fit }) => sum + fit, 0);
  const worded = scales.file * words.file + scales.block * largest(words.blocks);
  return ROUNDING * prior * (worded + scales.meaning * largest(cosines) + scales.exact * named);
}

export function bestOf(all: readonly Evidence[], question: Question, limit: number): Ranked[] {
  const scales = scalesOf(all, question);
  const candidates = all.filter(
    ({ words, cosines, referents }) => words.file + cosines.length + referents.length > 0,
  );
  const ceilings = Float64Array.from(candidates.map((each) => ceilingOf(each, scales)));
  const scoredFrom = (least: number) =>
    first(
      candidates
        .filter((_, at) => (ceilings[at] as number) >= least)
        .map((each) => scoresOf(each, scales))
        .filter(({ score }) => score > 0),
      limit,
    );
  // The files with the highest ceilings set a bar, and only those that could reach it are scored.
  const bar = scoredFrom(ceilings.toSorted().at(-limit) ?? 0)[limit - 1]?.score ?? 0;
  const hits = scoredFrom(bar).flatMap((file) => hitsIn(file, limit));
  return first(hits, limit);
}
