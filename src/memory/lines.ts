import * as z from 'zod';
import { clip } from '../protocol/text.ts';

const RANGE = /^\s*(\d+)\s*(?:([-:,])\s*(\d*))?\s*$/;

export const LineRange = z.string().regex(RANGE, 'write it like "10-40"');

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

/** The lines in `range`, or as many of them as fit in one result. */
export function pageOf(lines: readonly string[], range?: string): string {
  if (lines.length === 0) return '(empty)';
  const { first, last: wanted } = boundsOf(lines, range);

  const shown: string[] = [];
  let room = PAGE_CHARACTERS;
  let clipped = false;
  for (const line of lines.slice(first - 1, wanted)) {
    room -= Math.min(line.length, LINE_CHARACTERS) + 1;
    if (room < 0) break;
    clipped ||= line.length > LINE_CHARACTERS;
    shown.push(clip(line, LINE_CHARACTERS));
  }

  const last = first + shown.length - 1;
  const whole = shown.length === lines.length && !clipped;
  const notes = [
    `lines ${first}-${last} of ${lines.length}`,
    ...(last < wanted ? ['line_range reads on'] : []),
    ...(clipped ? ['long lines are cut at …'] : []),
  ];
  return (whole ? shown : [`[${notes.join('; ')}]`, ...shown]).join('\n');
}
