import { diffArrays } from 'diff';
import { LINK_MODE } from './changes.ts';
import { looksBinary } from './text.ts';

/** A diff takes time quadratic in the number of changes. Past this, files count as rewritten. */
export const MAX_CHANGED_LINES = 2000;

const LINE = /[^\n]*\n|[^\n]+/g;

/** Lines `start` up to `end` of the base give way to `text`. */
interface Hunk {
  start: number;
  end: number;
  text: string;
}

export interface Content {
  mode: string;
  bytes: Buffer;
}

/** Makes a change to a file that others may have changed meanwhile, or throws why it cannot. */
export function rebaseContent(
  current: Content | null,
  { before, after }: { before: Content | null; after: Content | null },
): Content | null {
  if (!current) {
    if (before && after) throw new Error('It has been deleted since.');
    return after;
  }
  if (!after) {
    const lines = before && inLineEndsOf(current.bytes, before.bytes, before.bytes);
    if (lines?.equals(current.bytes)) return null;
    throw new Error('It would be deleted, but has been changed since.');
  }
  if (!before) {
    if (after.bytes.equals(current.bytes)) return current;
    throw new Error('Another file has taken its name.');
  }
  const links = [before, current, after].some(({ mode }) => mode === LINK_MODE);
  const whole = [before, after].some(({ bytes }) => bytes.equals(current.bytes));
  const bytes = (whole || !links) && mergeContents(before.bytes, current.bytes, after.bytes);
  if (!bytes) throw new Error('The same lines have been changed since.');
  return { bytes, mode: current.mode === before.mode ? after.mode : current.mode };
}

/**
 * Applies both sides' changes to `base`, or returns nothing if they change the same lines. Unlike
 * diff3, it merges changes to neighbouring lines. Bytes stay as they are, whatever the encoding.
 */
function mergeContents(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  if (ours.equals(base) || ours.equals(theirs)) return theirs;
  if (theirs.equals(base)) return ours;
  if ([base, ours, theirs].some(looksBinary)) return undefined;

  // An editor or git may have changed every line end, which is no change to the lines.
  const lines = linesOf(inLineEndsOf(ours, base, base));
  const [mine, other] = [linesOf(ours), linesOf(inLineEndsOf(ours, base, theirs))];
  // Among equal lines, such as blank ones, a diff from the end may find the truer place.
  for (const first of [hunksOf, hunksFromEnd]) {
    for (const second of [hunksOf, hunksFromEnd]) {
      const merged = combine(lines, [...first(lines, mine), ...second(lines, other)]);
      if (merged !== undefined) return Buffer.from(merged, 'latin1');
    }
  }
  return undefined;
}

function combine(lines: string[], hunks: Hunk[]): string | undefined {
  const pieces: string[] = [];
  let last: Hunk | undefined;
  for (const hunk of hunks.sort((a, b) => a.start - b.start || a.end - b.end)) {
    const done = last?.end ?? 0;
    const samePlace = last?.start === hunk.start && done === hunk.end;
    if (samePlace && last?.text === hunk.text) continue;
    const runsOn = done === hunk.start && /[^\n]$/.test(last?.text ?? '');
    if (samePlace || runsOn || hunk.start < done) return undefined;
    pieces.push(lines.slice(done, hunk.start).join(''), hunk.text);
    last = hunk;
  }
  return pieces.join('') + lines.slice(last?.end).join('');
}

function linesOf(content: Buffer): string[] {
  return content.toString('latin1').match(LINE) ?? [];
}

function inLineEndsOf(ours: Buffer, base: Buffer, content: Buffer): Buffer {
  const endOf = (each: Buffer) => (each.includes('\r\n') ? '\r\n' : '\n');
  const text = content.toString('latin1');
  const converted = endOf(ours) !== endOf(base) && ours.includes('\n') && base.includes('\n');
  return converted ? Buffer.from(text.replace(/\r?\n/g, endOf(ours)), 'latin1') : content;
}

function hunksFromEnd(base: string[], side: string[]): Hunk[] {
  return hunksOf(base, side, (items) => items.toReversed());
}

function hunksOf(base: string[], side: string[], turn = <Item>(items: Item[]) => items): Hunk[] {
  const parts = diffArrays(turn(base), turn(side), { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) return [{ start: 0, end: base.length, text: side.join('') }];

  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of turn(parts)) {
    if (added || removed) {
      if (hunks.at(-1)?.end !== at) hunks.push({ start: at, end: at, text: '' });
      const hunk = hunks.at(-1) as Hunk;
      if (added) hunk.text += turn(value).join('');
      else hunk.end += value.length;
    }
    if (!added) at += value.length;
  }
  return hunks.flatMap(lineByLine);
}

/** So that a side which has one of the other's changes, next to its own, is seen to have it. */
function lineByLine(hunk: Hunk): Hunk[] {
  const lines = hunk.text.match(LINE) ?? [];
  if (lines.length !== hunk.end - hunk.start) return [hunk];
  return lines.map((text, i) => ({ start: hunk.start + i, end: hunk.start + i + 1, text }));
}
