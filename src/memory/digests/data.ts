import { clip } from '../../protocol/text.ts';
import { excerptOf } from './excerpt.ts';
import { shortened } from './log-lines.ts';
import { showsFailedRun } from './signs.ts';
import { excerptLines, type Source } from './wording.ts';

const WHOLE_CHARACTERS = 16_000;
const HEAD_CHARACTERS = 6000;
const TAIL_CHARACTERS = 1000;
const FAILURE_TOKENS = 300;

/**
 * What was asked for as data is not picked over: it is whole, or has its start and its end.
 * It may be a saved log, so a failure between the two is shown as well.
 */
export function dataLines(lines: readonly string[], source: Source): string[] | undefined {
  if (countWithin(lines, WHOLE_CHARACTERS) === lines.length) return undefined;
  const head = Math.max(1, countWithin(lines, HEAD_CHARACTERS));
  const tail = Math.max(head, lines.length - countWithin(lines.toReversed(), TAIL_CHARACTERS));
  const middle = lines.map((line, index) => (index >= head && index < tail ? shortened(line) : ''));
  const failures = middle.some(showsFailedRun)
    ? excerptLines(excerptOf(middle, FAILURE_TOKENS), middle, source)
    : [];
  const ending =
    tail < lines.length ? [`[line ${source.numberOf(tail)}]`, ...lines.slice(tail)] : [];
  return [
    ...lines.slice(0, head).map((line) => clip(line, HEAD_CHARACTERS)),
    ...(tail > head ? [`[… cut after line ${source.numberOf(head - 1)}]`] : []),
    ...failures,
    ...ending,
  ];
}

function countWithin(lines: readonly string[], characters: number): number {
  let room = characters;
  const over = lines.findIndex((line) => {
    room -= line.length + 1;
    return room < 0;
  });
  return over < 0 ? lines.length : over;
}
