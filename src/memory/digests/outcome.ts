import { logLines, shortened, withoutPrefixes } from './log-lines.ts';
import { failuresOf, type Report, readReport } from './report.ts';
import { CRASH, isFailure } from './signs.ts';
import { casesRun } from './totals.ts';

const LAST_LINES = 10;
/** Such as a linker's. Those that only count the failed tests say nothing new. */
const PLACELESS_ERROR = /^error(?:\[E\d+\])?: (?!['"|]|(?:doc)?test failed|\d+ targets? failed)/;

/** What can be compared between two runs of one command. */
export interface Outcome {
  /** Each in words that are the same when it fails again. */
  failures: string[];
  /** Whether there are totals, and no runner stopped short of its own. */
  complete: boolean;
  /** How many cases passed or failed, if the runner says so. */
  testsRun?: number;
}

export function outcomeOf(output: string): Outcome {
  const lines = withoutPrefixes(logLines(output).map(shortened));
  const report = readReport(lines, true);
  const totalled = report.runs.filter(({ counts }) => counts);
  const cases = totalled.flatMap(({ counts = {} }) => casesRun(counts) ?? []);
  return {
    failures: failuresIn(report, lines),
    complete: totalled.length > 0 && !totalled.some(({ cutShort }) => cutShort),
    testsRun: cases.length > 0 ? cases.reduce((sum, count) => sum + count) : undefined,
  };
}

function failuresIn(report: Report, all: readonly string[]): string[] {
  const named = [
    ...failuresOf(report).map(({ name, identity }) => identity ?? name),
    ...report.rest.lines.filter((line) => CRASH.test(line) || PLACELESS_ERROR.test(line)),
  ];
  if (named.length > 0) return named.map(steady);
  const lines = all.filter(Boolean);
  const suspects = lines.filter(isFailure);
  return (suspects.length > 0 ? suspects : lines.slice(-LAST_LINES)).map(steady);
}

/** Without what differs between two runs of the same failure. */
function steady(line: string): string {
  return line
    .replace(/ ?\(?\b\d[\d.]* ?(?:[mµn]?s|sec(?:onds)?)\b\)?/g, '')
    .replace(/(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?Z?/g, '')
    .replace(/\b0x[\da-f]{6,}/gi, '0x…')
    .replace(/(?:\/private)?\/(?:tmp|var\/folders\/[^/]+\/[^/]+\/T)\/[^/\s]+/g, '…')
    .replace(/(\.[a-z]+):\d+(?::\d+)?/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
}
