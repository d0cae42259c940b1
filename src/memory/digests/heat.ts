import { groupBy } from '../../protocol/groups.ts';
import { isForeignFrame } from './frames.ts';
import { shapeOf } from './signs.ts';
import { CI_MARK, failedSteps } from './steps.ts';
import { tokensIn } from './tokens.ts';
import { isRoutine, TAG, WORTH, worthOf } from './worth.ts';

// The numbers here and in worth.ts are tuned on labelled logs: see docs/digests.md.

/** Over how many tokens worth fades to a third: after a sign, before it, and before a step's end. */
const REACH = { after: 300, before: 160, beforeEnd: 300 };
/** How much further it fades at each of these. */
const BREAK = { dullLine: 0.15, foreignFrame: 0.2, paragraph: 0.15 };
const END_WORTH = 3;
/** What is left of the heat of a line that is routine, or only repeats others. */
const DULLNESS = { routine: 0.1, repeated: 0.5 };
/** Later steps often fail only because the first has. */
const STEP_WEIGHT = { first: 1, later: 0.7, passed: 0.09 };
/** A line is dull if more than this many differ from it only in their numbers. */
const DULL_REPEATS = 30;
const COMMON_SIGN = 100;

/** A line that is not blank. */
export interface Row {
  index: number;
  tokens: number;
  /** How likely it is to be part of what explains the failure. */
  heat: number;
  dull: boolean;
  /** Whether it tells of a failure by itself. */
  grave: boolean;
}

interface Signed extends Row {
  /** By itself, and in its place. */
  own: number;
  worth: number;
  routine: boolean;
  foreign: boolean;
  indented: boolean;
  afterBlank: boolean;
  step?: { weight: number; last: number };
}

/** Each sign of a failure warms the lines around it, above all those that follow. */
export function heatOf(lines: readonly string[]): Row[] {
  const rows = rowsOf(lines);
  rescale(rows);
  let after = 0;
  for (const [place, row] of rows.entries()) {
    const { tokens, indented, afterBlank, worth, step } = row;
    if (step !== rows[place - 1]?.step) after = 0;
    const paragraph = afterBlank && !indented ? BREAK.paragraph : 0;
    const breaks = paragraph + fadeAt(row);
    // What is indented belongs to the line above it.
    after *= Math.exp(-(indented ? tokens / 2 : tokens) / REACH.after - breaks);
    after = Math.max(after, worth);
    row.heat = after;
  }

  let [before, beforeEnd] = [0, 0];
  for (const row of rows.toReversed()) {
    const { index, tokens, afterBlank, dull, routine, worth, step } = row;
    before *= Math.exp(-(tokens + 2) / REACH.before - fadeAt(row));
    beforeEnd *= Math.exp(-(tokens + 2) / REACH.beforeEnd);
    if (index === step?.last) beforeEnd = END_WORTH * step.weight;
    row.heat = Math.max(row.heat, before) + beforeEnd;
    if (dull) row.heat *= routine ? DULLNESS.routine : DULLNESS.repeated;
    // That a step failed, and with what code, is always told.
    if (index === step?.last && step.weight === STEP_WEIGHT.first) row.heat = Infinity;
    before = Math.max(before, worth) * Math.exp(afterBlank ? -BREAK.paragraph : 0);
  }
  return rows;
}

function fadeAt({ dull, foreign }: Signed): number {
  return (dull ? BREAK.dullLine : 0) + (foreign ? BREAK.foreignFrame : 0);
}

/**
 * A weak sign that hundreds of lines have is noise. And where all signs are weak, the best of
 * them must still outweigh the log's last lines.
 */
function rescale(rows: Signed[]): void {
  for (const [own, alike] of groupBy(rows, (row) => row.own)) {
    if (own >= WORTH.grave || alike.length <= COMMON_SIGN) continue;
    for (const row of alike) row.worth *= COMMON_SIGN / alike.length;
  }
  const best = rows.reduce((most, { worth }) => Math.max(most, worth), 0);
  const factor = best >= WORTH.alarming / 2 ? Math.max(1, (5 * END_WORTH) / best) : 1;
  for (const row of rows) row.worth *= factor;
}

function rowsOf(lines: readonly string[]): Signed[] {
  const steps: Signed['step'][] = new Array(lines.length);
  for (const [order, { first, last }] of failedSteps(lines).entries())
    steps.fill({ last, weight: order ? STEP_WEIGHT.later : STEP_WEIGHT.first }, first, last + 1);

  const shapes = new Map<string, { tokens: number; routine: boolean; count: number }>();
  const seen = lines.flatMap((line, index) => {
    if (line === '' || CI_MARK.test(line)) return [];
    const key = shapeOf(line);
    const shape = shapes.get(key) ?? { tokens: tokensIn(line), routine: isRoutine(line), count: 0 };
    shapes.set(key, shape);
    return { line, index, shape, nth: ++shape.count };
  });

  let graveSoFar = 0;
  return seen.map(({ line, index, shape, nth }) => {
    const step = steps[index];
    const own = shape.routine ? 0 : worthOf(line);
    const grave = own >= WORTH.grave && step !== undefined;
    // The first of several failures is told in full, rather than the titles of all.
    const novelty = nth ** -1.5 * (grave ? (++graveSoFar) ** -0.5 : 1);
    const weight = step
      ? step.weight * (1 + 2 / (1 + (step.last - index) / 50))
      : STEP_WEIGHT.passed;
    return {
      index,
      step,
      grave,
      own,
      heat: 0,
      worth: own * novelty * weight,
      tokens: nth === 1 || nth > DULL_REPEATS ? shape.tokens : tokensIn(line),
      dull: shape.routine || shape.count > DULL_REPEATS,
      routine: shape.routine,
      foreign: isForeignFrame(line.replace(TAG, '')),
      indented: /^\s/.test(line.replace(TAG, '')),
      afterBlank: lines[index - 1] === '',
    };
  });
}

/** Whether most of a text is progress, or the same few lines over and over. */
export function isMostlyDull(lines: readonly string[]): boolean {
  const filled = lines.filter(Boolean);
  const shapes = [...new Set(filled.map(shapeOf))];
  return shapes.filter((shape) => !isRoutine(shape)).length <= filled.length / 4;
}
