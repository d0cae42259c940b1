import { shapeOf } from './signs.ts';
import { CI_MARK, failedSteps } from './steps.ts';
import { tokensIn } from './tokens.ts';
import { ALARMING, isRoutine, worthOf } from './worth.ts';

/** Over how many tokens a line's worth fades to a third: after it, before it, and before a step's end. */
const REACH = { after: 150, before: 60, beforeEnd: 200 };
const END_WORTH = 5;
/** Below this, a line is not worth its tokens, even if there is room. */
const LEAST_HEAT = { dull: 1, other: 0.05 };
const GAP_TOKENS = 8;
/** A line is dull if more than this many differ from it only in their numbers. */
const DULL_REPEATS = 30;

interface Row {
  index: number;
  tokens: number;
  /** How far it keeps its neighbours apart. */
  length: number;
  worth: number;
  alarming: boolean;
  dull: boolean;
  /** How much its step matters, and whether it ends one that failed. */
  weight: number;
  ends: boolean;
  heat: number;
}

export interface Excerpt {
  /** The indexes of its lines, in runs that have nothing but blank lines left out. */
  stretches: number[][];
  /** The lines left out that look like failures. */
  missed: number[];
}

/**
 * The stretches of any log that best explain a failure. Each sign of one warms the lines around
 * it, above all those that follow, and the budget goes to the warmest.
 */
export function excerptOf(lines: readonly string[], budget: number): Excerpt {
  const rows = rowsOf(lines);
  warm(rows);
  const kept = new Set<number>();
  let [room, misses] = [budget, 0];
  const warmest = [...rows.entries()]
    .filter(([, { dull, heat }]) => heat >= (dull ? LEAST_HEAT.dull : LEAST_HEAT.other))
    .sort(([, a], [, b]) => b.heat - a.heat);
  for (const [place, { tokens }] of warmest) {
    const joins = Number(kept.has(place - 1)) + Number(kept.has(place + 1));
    const cost = tokens + GAP_TOKENS * (1 - joins);
    if (cost <= room) {
      kept.add(place);
      room -= cost;
    } else if (++misses > 3) break;
  }

  const excerpt: Excerpt = { stretches: [], missed: [] };
  for (const [place, { index, alarming }] of rows.entries()) {
    if (kept.has(place) && !kept.has(place - 1)) excerpt.stretches.push([]);
    if (kept.has(place)) excerpt.stretches.at(-1)?.push(index);
    else if (alarming) excerpt.missed.push(index);
  }
  return excerpt;
}

function rowsOf(lines: readonly string[]): Row[] {
  const weights = new Float64Array(lines.length);
  const ends = new Set<number>();
  for (const [order, { first, last }] of failedSteps(lines).entries()) {
    // Later steps often fail because the first has.
    for (let index = first; index <= last; index++)
      weights[index] = (order === 0 ? 1 : 0.7) * (1 + 2 / (1 + (last - index) / 50));
    ends.add(last);
  }

  // Lines of one shape are judged once, which keeps a flood quick.
  const shapes = new Map<string, { tokens: number; routine: boolean; count: number }>();
  const seen = lines.flatMap((line, index) => {
    if (line === '' || CI_MARK.test(line)) return [];
    const key = shapeOf(line);
    const shape = shapes.get(key) ?? { tokens: tokensIn(line), routine: isRoutine(line), count: 0 };
    shapes.set(key, shape);
    return { line, index, shape, nth: ++shape.count };
  });
  return seen.map(({ line, index, shape, nth }) => {
    const tokens = nth === 1 || nth > DULL_REPEATS ? shape.tokens : tokensIn(line);
    const own = shape.routine ? 0 : worthOf(line);
    const weight = weights[index] ?? 0;
    const dull = shape.routine || shape.count > DULL_REPEATS;
    return {
      ...{ index, tokens, dull, weight, heat: 0, ends: ends.has(index) },
      // What is indented belongs to the line above it.
      length: (/^\s/.test(line) ? tokens / 2 : tokens) + (dull ? 14 : 2),
      worth: (own * (weight || 0.09)) / nth ** 1.5 / shape.count ** 0.15,
      alarming: own >= ALARMING && weight > 0,
    };
  });
}

function warm(rows: Row[]): void {
  let after = 0;
  for (const [place, row] of rows.entries()) {
    if (row.weight > 0 && rows[place - 1]?.weight === 0) after = 0;
    after *= Math.exp(-row.length / REACH.after);
    after = Math.max(after, row.worth) + 0.12 * Math.min(after, row.worth);
    row.heat = after;
    if (row.ends) after /= 10;
  }
  let [before, beforeEnd] = [0, 0];
  for (const row of rows.toReversed()) {
    before *= Math.exp(-(row.tokens + 2) / REACH.before);
    beforeEnd = row.ends
      ? END_WORTH * (row.weight / 3)
      : beforeEnd * Math.exp(-(row.tokens + 2) / REACH.beforeEnd);
    row.heat =
      (Math.max(row.heat, before) + beforeEnd) * (row.dull ? 0.2 : 1) * (row.weight ? 1 : 0.3);
    before = Math.max(before, 0.8 * row.worth);
  }
  // That a step failed, and with what code, is always told.
  const end = rows.find(({ ends }) => ends);
  if (end) end.heat = Infinity;
}
