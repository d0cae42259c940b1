import type { LogDigest } from '../protocol/digests.ts';
import { digestDiff } from './diffs.ts';
import { bothEnds, dataLines } from './digests/data.ts';
import { excerptOf } from './digests/excerpt.ts';
import { thinned } from './digests/flood.ts';
import { isMostlyDull } from './digests/heat.ts';
import { diffIn, isShort } from './digests/kinds.ts';
import { logLines, shortened, withoutPrefixes } from './digests/log-lines.ts';
import { failuresOf, type Report, readReport, type Verdict, verdictOf } from './digests/report.ts';
import { BUDGETS, ciLines, restAsData, restAsPrints, runLines } from './digests/runs.ts';
import { LOG_LEVEL, showsFailedRun } from './digests/signs.ts';
import { isCiLog } from './digests/steps.ts';
import { excerptLines, noteOf, type Source } from './digests/wording.ts';
import { isAlarming, isMostlyRoutine } from './digests/worth.ts';

export { isFailureLog, readableLines } from './digests/kinds.ts';

/** A short run is digested only if that leaves this share of it, and saves this many characters. */
const WORTHWHILE = { share: 0.7, characters: 300 };

/** What is known of the command that printed a text. */
export interface Origin {
  succeeded?: boolean;
  /** Whether it does nothing but show files and the like, or does that besides running something. */
  shows?: 'only' | 'also';
}

export interface Digest {
  text: string;
  /** Whether lines were left out, so that the raw log is worth keeping. */
  partial: boolean;
}

/** For a model, which can read the rest by `ref`. docs/digests.md says what is kept. */
export function digest(raw: string, ref: string, origin: Origin = {}): Digest {
  const diff = diffIn(raw);
  if (diff) return digestDiff(diff, ref);
  const lines = logLines(raw);
  const source = { ref, lineCount: lines.length, numberOf: (index: number) => index + 1 };
  const whole = lines.join('\n');
  const kept =
    origin.shows === 'only' ? dataLines(lines, source) : read(lines, source, origin).kept;
  const text = kept && [...kept, noteOf(source)].join('\n');
  const saves = (length: number) =>
    length <= whole.length * WORTHWHILE.share && length <= whole.length - WORTHWHILE.characters;
  return text && (!isShort(lines) || saves(text.length))
    ? { text, partial: true }
    : { text: whole, partial: false };
}

/** For a person, who has the log itself. It may be of any length. */
export function digestLog(input: Buffer): LogDigest {
  const { log, numberOf } = thinned(input);
  const raw = String(log);
  const diff = diffIn(raw);
  if (diff) return { kind: 'diff', verdict: 'unknown', failures: [], text: digestDiff(diff).text };
  const lines = logLines(raw);
  const source = { lineCount: numberOf(lines.length - 1), numberOf };
  const { report, verdict, isCi, kept } = read(lines, source, {});
  const kinds = new Set(report.runs.map(({ kind }) => kind));
  return {
    kind: [...kinds].join(', ') || (isCi ? 'ci' : 'log'),
    verdict,
    failures: failuresOf(report).map(({ name, message, places: [place], at }) => {
      return { name, message: message.join('\n'), place, line: numberOf(at) };
    }),
    text: (kept ? [...kept, noteOf(source)] : lines).join('\n'),
  };
}

interface Reading {
  report: Report;
  verdict: Verdict;
  isCi: boolean;
  /** Left out if all is to be shown. */
  kept?: string[];
}

function read(lines: string[], source: Source, { succeeded, shows }: Origin): Reading {
  const bounded = lines.map(shortened);
  const bare = withoutPrefixes(bounded);
  const report = readReport(bare);
  const verdict = verdictOf(report, succeeded);
  const reading = { report, verdict, isCi: isCiLog(report.rest.lines) };

  if (reading.isCi) return { ...reading, kept: ciLines(bare, report, verdict, source) };
  if (report.runs.length > 0) {
    const rest = shows ? restAsData(report, lines, source) : restAsPrints(report, source);
    return { ...reading, kept: runLines(report, verdict, rest, source) };
  }
  if (isShort(lines)) return reading;
  // What a script that went well has printed is its result, such as a table.
  if (shows || (succeeded && !bare.some(showsFailedRun) && !isMostlyRoutine(bare)))
    return { ...reading, kept: dataLines(lines, source, shows ? showsFailedRun : isAlarming) };
  const kept =
    verdict === 'failed' || isLog(bare)
      ? excerptLines(excerptOf(bare, BUDGETS.excerpt), bounded, source)
      : bothEnds(lines, source, isAlarming);
  return { ...reading, kept };
}

/** Rather than prose, code or a table, whose lines are all worth the same. */
function isLog(lines: readonly string[]): boolean {
  return lines.some((line) => showsFailedRun(line) || LOG_LEVEL.test(line)) || isMostlyDull(lines);
}

/** Of a flood, keeps the first and last lines, and the failures between them. */
export function withinLineLimit(log: Buffer): Buffer {
  return thinned(log).log;
}
