import { clip } from '../../protocol/text.ts';
import { excerptOf } from './excerpt.ts';
import { shortened } from './log-lines.ts';
import { showsFailedRun } from './signs.ts';
import { excerptLines, type Source } from './wording.ts';

const WHOLE_CHARACTERS = 16_000;
const HEAD_CHARACTERS = 5000;
const TAIL_CHARACTERS = 1000;
const FAILURE_TOKENS = 250;

/** What was asked for as data is not picked over. Gives nothing if it can be shown whole. */
export function dataLines(
  lines: readonly string[],
  source: Source,
  isSign = showsFailedRun,
): string[] | undefined {
  if (countWithin(lines, WHOLE_CHARACTERS) === lines.length) return undefined;
  return bothEnds(lines, source, isSign);
}

/** The start and the end of a text. It may yet be a log, so a failure between them is shown too. */
export function bothEnds(
  lines: readonly string[],
  source: Source,
  isSign: (line: string) => boolean,
): string[] {
  const head = Math.max(1, countWithin(lines, HEAD_CHARACTERS));
  const tail = Math.max(head, lines.length - countWithin(lines.toReversed(), TAIL_CHARACTERS));
  const middle = lines.map((line, index) => (index >= head && index < tail ? shortened(line) : ''));
  const failures = middle.some(isSign)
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
