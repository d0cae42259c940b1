import { splitLines } from '../../memory/lines.ts';
import { reindent } from './indentation.ts';

/**
 * A file as a string with one character for each byte. Bytes that are not UTF-8 then survive, and
 * an index is a byte offset.
 */
export type Bytes = string;

export const toBytes = (text: string): Bytes => Buffer.from(text).toString('latin1');
export const toText = (bytes: Bytes): string => Buffer.from(bytes, 'latin1').toString();

export interface Match {
  start: number;
  end: number;
  /** What goes in its place, with `\n` for line ends. Missing if its indentation is unclear. */
  replacement?: Bytes;
}

const MAX_LOOSE_LINES = 100_000;
const MAX_MATCHES = 100_000;

const LOOK_ALIKES: [RegExp, string][] = [
  [/[\u2018-\u201b\u2032]/g, "'"],
  [/[\u201c-\u201f\u2033]/g, '"'],
  [/[\u2010-\u2015\u2212]/g, '-'],
  [/[\u200b-\u200d\ufeff]/g, ''],
];

const squeezeSpace = (line: string) => line.replace(/[ \t]+/g, ' ').trim();

const foldLookAlikes = (line: string) =>
  squeezeSpace(
    LOOK_ALIKES.reduce((text, [from, to]) => text.replace(from, to), line.normalize('NFKC')),
  );

/** Comparing every line of such a file loosely would hold up the server for seconds. */
export function isDataFile(file: Bytes): boolean {
  return file.split('\n', MAX_LOOSE_LINES + 1).length > MAX_LOOSE_LINES;
}

/** Matches exactly, else ignoring white space, else also look-alike characters. Never by likeness. */
export function findMatches(file: Bytes, old: string, next: string): Match[] {
  const exact = exactMatches(file, toBytes(old), toBytes(next));
  if (exact.length > 0 || old.trim() === '' || isDataFile(file)) return exact;
  const spaced = lineMatches(file, old, next, squeezeSpace);
  return spaced.length > 0 ? spaced : lineMatches(file, old, next, foldLookAlikes);
}

/** Overlapping matches count too: each is a place that the model may have meant. */
function exactMatches(file: Bytes, old: Bytes, replacement: Bytes): Match[] {
  const matches: Match[] = [];
  for (const needle of new Set([old, old.replaceAll('\n', '\r\n')])) {
    for (let start = file.indexOf(needle); start >= 0; start = file.indexOf(needle, start + 1)) {
      const splitsLineEnd = needle.startsWith('\n') && file[start - 1] === '\r';
      if (!splitsLineEnd) matches.push({ start, end: start + needle.length, replacement });
      if (matches.length > MAX_MATCHES)
        throw new Error(`"old" matches over ${MAX_MATCHES} places. Use a command, such as sed.`);
    }
  }
  return matches.sort((a, b) => a.start - b.start);
}

/** Only whole lines are compared loosely, so that `x = 1` never finds `max = 1`. */
function lineMatches(file: Bytes, old: string, next: string, keyOf: (line: string) => string) {
  const lines = [...file.matchAll(/([^\n]*?)(\r?\n|$)/g)].map(
    ({ index, 0: whole, 1: bytes = '' }) => {
      return { start: index, end: index + whole.length, bytes, key: keyOf(toText(bytes)) };
    },
  );
  const oldLines = splitLines(old);
  const keys = oldLines.map(keyOf);

  return lines.flatMap(({ start }, first): Match[] => {
    const last = lines[first + keys.length - 1];
    if (!last || !keys.every((key, offset) => lines[first + offset]?.key === key)) return [];
    const found = lines.slice(first, first + keys.length).map(({ bytes }) => bytes);
    const fitted = reindent(oldLines.map(toBytes), found, toBytes(next).split('\n'));
    const end = old.endsWith('\n') ? last.end : last.start + last.bytes.length;
    return [{ start, end, replacement: fitted?.join('\n') }];
  });
}
