import { stripVTControlCharacters } from 'node:util';
import { clip } from '../protocol/text.ts';
import { type Diff, digestDiff, parseDiff } from './diffs.ts';
import { splitLines } from './lines.ts';

const SHORT = { lines: 150, characters: 8000 };
const MAX_LINES_AT_EACH_END = 100_000;
const NEWLINE = 0x0a;
const BUDGET_CHARACTERS = 6000;
const LINE_CHARACTERS = 400;
/** A line is routine if more than this many others differ from it only in their numbers. */
const ROUTINE_REPEATS = 5;

const FAILURE =
  /\bnot ok\b|\bfail(ed|ure|ing|s)?\b|FAIL|(error|exception)\b|\bpanic|\bfatal\b|\bassert|traceback|segmentation fault|^E {2}|[✖✗✕×●]/i;
/** Test runners' own marks of a failed case, which prose and chatty logs rarely hold. */
const VERDICT = /\bnot ok\b|FAIL|AssertionError|panicked|^E {2}|[✖✗✕×]/;
const PASS = /^\s*(ok\b|[✓✔√]|# Subtest:|(--- )?PASS\b|=== RUN)|\bPASSED\b|\.\.\. ok$/;
const NO_FAILURES = /\b0 (fail|error)\w*|\b(fail|error)\w*[:= ]+0\b/gi;

/** Stack traces, and the lines by which test runners, compilers and CI say that they failed. */
const FAILED_RUN = [
  /^\s*Traceback \(most recent call last\)|^\s*File "[^"]+", line \d+, in /,
  /^\s+at \S.*(?::\d+:\d+\)?|\.\w+:\d+\)|:line \d+)$|^\s+from \S+:\d+:in |^#\d+ \S+\(\d+\): /,
  /^panic: |^thread '.*panicked at |^Segmentation fault|^(?:[\w.]+\.)?[A-Z]\w*(?:Error|Exception): /,
  /^\s*(?:not ok \d|(?:--- )?FAIL(?:ED)?[:\s]|[✖✗✕×] )|^E {3}|\.\.\. FAILED$|\b[1-9]\d* (?:failed|failing)(?:$|,| in \d| \|)/,
  /^\S+: (?:fatal )?error\b|^error(?:\[E\d+\]|:) |^npm (?:ERR!|error) |^make.*: \*\*\* |##\[error\]|BUILD FAIL|^\[ERROR\] |^ERROR: /,
];

/** The lines that a digest's numbers stand for. */
export function readableLines(raw: string): string[] {
  return diffIn(raw)?.lines ?? logLines(raw);
}

/** Whether a text holds what a failed run printed. One that only speaks of failures does not. */
export function isFailureLog(raw: string): boolean {
  const isSign = (line: string) => FAILED_RUN.some((sign) => sign.test(line));
  return !diffIn(raw) && logLines(raw).some((line) => isSign(line.slice(0, LINE_CHARACTERS)));
}

/** A log that holds a diff, such as that of a failed comparison, is still a log. */
function diffIn(raw: string): Diff | undefined {
  const diff = parseDiff(raw);
  return diff && isShort(diff.foreign) && !diff.foreign.some(isFailure) ? diff : undefined;
}

function isShort(lines: readonly string[]): boolean {
  return lines.length <= SHORT.lines && lines.join('\n').length <= SHORT.characters;
}

/** A log as a person would have seen it: no colours, and only the last state of a progress bar. */
function logLines(raw: string): string[] {
  return splitLines(stripVTControlCharacters(raw)).map((line) => {
    const visible = line.trimEnd();
    return visible.includes('\r') ? visible.slice(visible.lastIndexOf('\r') + 1) : line;
  });
}

/** Keeps the first and last lines of a flood, which would otherwise take seconds to digest. */
export function withinLineLimit(log: Buffer): Buffer {
  let [head, tail] = [0, log.length];
  for (let lines = 0; lines < MAX_LINES_AT_EACH_END; lines++) {
    head = log.indexOf(NEWLINE, head) + 1;
    tail = log.lastIndexOf(NEWLINE, tail - 1);
    if (head === 0 || head >= tail) return log;
  }
  const gap = Buffer.from(`[${tail - head} bytes of lines were not kept]`);
  return Buffer.concat([log.subarray(0, head), gap, log.subarray(tail)]);
}

export interface Digest {
  text: string;
  /** Whether lines were left out, so that the raw log is worth keeping. */
  partial: boolean;
}

/** Short output stays whole. Of long output, the failures are kept, wherever they are. */
export function digest(raw: string, ref: string): Digest {
  const diff = diffIn(raw);
  if (diff) return digestDiff(diff, ref);
  const lines = logLines(raw);
  if (isShort(lines)) return { text: lines.join('\n'), partial: false };

  const clipped = lines.map((line) => clip(line, LINE_CHARACTERS));
  const { kept, failuresLeftOut } = select(clipped);
  const shown = kept.flatMap((index, position) => {
    const previous = kept[position - 1] ?? -1;
    const gap = index > previous + 1 ? [`[… ${previous + 2}-${index}]`] : [];
    return [...gap, clipped[index]];
  });
  const more = failuresLeftOut > 0 ? `, with ${failuresLeftOut} more that look like failures` : '';
  const note = `[Digest. read_log ref "${ref}" has all ${lines.length} lines${more}.]`;
  return { text: [...shown, note].join('\n'), partial: true };
}

/** Spends the budget on lines in order of worth. Returns their indexes, in the log's order. */
function select(lines: readonly string[]): { kept: number[]; failuresLeftOut: number } {
  const shapes = lines.map((line) => line.replace(/\d+/g, '0'));
  const repeats = new Map<string, number>();
  const failures: number[] = [];
  const distinct: number[] = [];
  for (const [index, shape] of shapes.entries()) {
    const seen = repeats.get(shape) ?? 0;
    repeats.set(shape, seen + 1);
    if (!isFailure(lines[index] ?? '')) continue;
    failures.push(index);
    if (seen < ROUTINE_REPEATS) distinct.push(index);
  }
  const isNews = (index: number) =>
    (repeats.get(shapes[index] ?? '') ?? 0) <= ROUTINE_REPEATS && !PASS.test(lines[index] ?? '');

  const kept = new Set<number>();
  let room = BUDGET_CHARACTERS;
  const keep = (indexes: number[], share = 1) => {
    const floor = room * (1 - share);
    for (const index of indexes) {
      const line = lines[index];
      if (line === undefined || kept.has(index)) continue;
      if (room - line.length < floor) return;
      kept.add(index);
      room -= line.length + 10;
    }
  };
  const span = (from: number, to: number) => Array.from({ length: to - from }, (_, i) => from + i);
  const surroundings = (index: number) =>
    [...span(index + 1, index + 13), index - 1, index - 2, index - 3].filter(isNews);

  const verdicts = distinct.filter((index) => VERDICT.test(lines[index] ?? ''));
  const end = lines.length;
  keep([end - 1, end - 2, 0]);
  keep(
    span(end - 12, end)
      .filter(isNews)
      .reverse(),
    0.25,
  );
  keep(verdicts, 0.5);
  keep(verdicts.slice(0, 50).flatMap(surroundings), 0.7);
  keep(distinct, 0.7);
  keep(distinct.slice(0, 50).flatMap(surroundings));
  // With no sign of a failure, what stands out from the routine is the best guess.
  keep(span(0, failures.length > 0 ? 3 : end).filter(isNews));

  return {
    kept: [...kept].sort((a, b) => a - b),
    failuresLeftOut: failures.filter((index) => !kept.has(index)).length,
  };
}

export function isFailure(line: string): boolean {
  return FAILURE.test(line) && !PASS.test(line) && FAILURE.test(line.replace(NO_FAILURES, ''));
}
