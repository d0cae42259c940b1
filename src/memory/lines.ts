import { clip } from '../protocol/text.ts';

export const RANGE = /^\s*(\d+)\s*(?:([-:,])\s*(\d*))?\s*$/;

const PAGE_CHARACTERS = 40_000;
const LINE_CHARACTERS = 4000;

export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === '') lines.pop();
  return lines;
}

/** The line numbers that `range` ("10-40", "10-" or "10") stands for. */
export function boundsOf(lines: readonly string[], range = '1-'): { first: number; last: number } {
  const [, from, dash, to] = RANGE.exec(range) ?? [];
  const first = Math.max(1, Number(from));
  const last = Math.min(lines.length, dash ? Number(to || Infinity) : first);
  if (first > last) throw new Error(`Nothing is in ${range}: the lines are 1-${lines.length}.`);
  return { first, last };
}

export interface LineStyle {
  /** What the lines are, for the header. */
  title?: string;
  /** Whether each line with a word on it starts with its number. */
  numbered?: boolean;
}

/** The part of `range` that fits in one result, and the last line that was wanted. */
export function pageBounds(lines: readonly string[], range?: string) {
  const { first, last: wanted } = boundsOf(lines, range);
  let last = first - 1;
  for (let room = PAGE_CHARACTERS; last < wanted; last++) {
    room -= Math.min(lines[last]?.length ?? 0, LINE_CHARACTERS) + 1;
    if (room < 0) break;
  }
  return { first, last, wanted };
}

/** The lines in `range`, or as many of them as fit in one result. */
export function pageOf(lines: readonly string[], range?: string, style: LineStyle = {}): string {
  if (lines.length === 0) return '(empty)';
  const { first, last, wanted } = pageBounds(lines, range);
  const page = lines.slice(first - 1, last);
  const clipped = page.some((line) => line.length > LINE_CHARACTERS);
  const shown = page.map((line, index) => {
    const number = style.numbered && /[\p{L}\p{N}]/u.test(line) ? `${first + index}:` : '';
    return number + clip(line, LINE_CHARACTERS);
  });

  const whole = shown.length === lines.length && !clipped && !style.title;
  const notes = [
    `${style.title ? `${style.title}, ` : ''}lines ${first}-${last} of ${lines.length}`,
    ...(last < wanted ? ['line_range reads on'] : []),
    ...(clipped ? ['long lines are cut at …'] : []),
  ];
  return (whole ? shown : [`[${notes.join('; ')}]`, ...shown]).join('\n');
}
