import { logLines, shortened, withoutPrefixes } from './log-lines.ts';
import { FAILED_STEP, shapeOf } from './signs.ts';
import { WORTH, worthOf } from './worth.ts';

const LINES_AT_EACH_END = 50_000;
const AROUND = { before: 5, after: 40 };
const MAX_FAILURES = 500;
const MAX_ALIKE = 5;
const SLICE_BYTES = 1 << 22;
const NEWLINE = 0x0a;

/** A quick first look, at bytes. The last three are the crosses ✕ to ✘, ×, and ●. */
const SUSPECT =
  /FAIL|ERROR|[Ff]ail|[Ee]rror|Exception|not ok|panic|[Ff]atal|FATAL|CRITICAL|SEVERE|exited with|fault|Traceback|Killed|\xe2\x9c[\x95-\x98]|\xc3\x97|\xe2\x97\x8f/g;

export interface Thinned {
  log: Buffer;
  /** The number in the original of the line with this index. */
  numberOf(index: number): number;
}

/** Of a flood, keeps the first and last lines, and those around the failures between them. */
export function thinned(log: Buffer): Thinned {
  let [head, tail, searched] = [0, log.length, 0];
  for (let lines = 0; lines < LINES_AT_EACH_END; lines++) {
    // A failure at the end of the first lines has its details after them.
    if (lines === LINES_AT_EACH_END - AROUND.after) searched = head;
    head = log.indexOf(NEWLINE, head) + 1;
    tail = log.lastIndexOf(NEWLINE, tail - 1);
    if (head === 0 || head >= tail) return { log, numberOf: (index) => index + 1 };
  }

  const parts = [log.subarray(0, head)];
  const gaps: { index: number; hidden: number }[] = [];
  let [done, index, hidden] = [head, LINES_AT_EACH_END, 0];
  const kept = failuresIn(log.subarray(searched, tail + 1)).map(([from, to]) => [
    searched + from,
    searched + to,
  ]);
  for (const [from = 0, to = 0] of [...kept, [tail + 1, log.length]]) {
    if (from > done) {
      const count = linesIn(log.subarray(done, from));
      parts.push(Buffer.from(`[${count} lines were not kept]\n`));
      hidden += count - 1;
      gaps.push({ index: ++index, hidden });
    }
    const part = log.subarray(Math.max(from, done), to);
    parts.push(part);
    index += linesIn(part);
    done = Math.max(done, to);
  }
  return {
    log: Buffer.concat(parts),
    numberOf: (at) => at + 1 + (gaps.findLast((gap) => gap.index <= at)?.hidden ?? 0),
  };
}

/** The byte ranges around the lines that tell of a failure, the surest first if there are too many. */
function failuresIn(log: Buffer): [number, number][] {
  const seen = new Map<string, number>();
  const found: { start: number; worth: number }[] = [];
  for (let start = 0; start < log.length; ) {
    const end = log.indexOf(NEWLINE, start + SLICE_BYTES) + 1 || log.length;
    const slice = log.toString('latin1', start, end);
    const suspect = new RegExp(SUSPECT);
    for (let match = suspect.exec(slice); match; match = suspect.exec(slice)) {
      const from = slice.lastIndexOf('\n', match.index) + 1;
      suspect.lastIndex = slice.indexOf('\n', match.index) + 1 || slice.length;
      const shape = shapeOf(slice.slice(from, Math.min(suspect.lastIndex, from + 200)));
      const alike = seen.get(shape) ?? 0;
      if (alike >= MAX_ALIKE) continue;
      if (seen.size < 10_000) seen.set(shape, alike + 1);
      const raw = log.toString('utf8', start + from, start + suspect.lastIndex);
      const [line = ''] = withoutPrefixes(logLines(raw).map(shortened));
      const worth = worthOf(line) + (FAILED_STEP.test(line) ? WORTH.grave : 0);
      if (worth >= WORTH.alarming) found.push({ start: start + from, worth });
    }
    start = end;
  }
  return found
    .sort((a, b) => b.worth - a.worth)
    .slice(0, MAX_FAILURES)
    .sort((a, b) => a.start - b.start)
    .map(({ start }) => around(log, start));
}

function around(log: Buffer, start: number): [number, number] {
  let [from, to] = [start, start];
  for (let line = 0; line < AROUND.before && from > 1; line++)
    from = log.lastIndexOf(NEWLINE, from - 2) + 1;
  for (let line = 0; line <= AROUND.after; line++) to = log.indexOf(NEWLINE, to) + 1 || log.length;
  return [from, to];
}

function linesIn(part: Buffer): number {
  let count = 0;
  for (let at = part.indexOf(NEWLINE); at >= 0; at = part.indexOf(NEWLINE, at + 1)) count++;
  return count;
}
