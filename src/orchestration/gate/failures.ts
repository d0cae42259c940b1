import { logLines, shortened, withoutPrefixes } from '../../memory/digests/log-lines.ts';
import { failuresOf, type Report, readReport } from '../../memory/digests/report.ts';
import { CRASH, isFailure } from '../../memory/digests/signs.ts';
import { casesRun } from '../../memory/digests/totals.ts';
import { stockOf } from './stock.ts';

const LAST_LINES = 10;
/** Such as a linker's. Those that only count the failed tests say nothing new. */
const PLACELESS_ERROR = /^error(?:\[E\d+\])?: (?!['"|]|(?:doc)?test failed|\d+ targets? failed)/;

/** Sorts the failures of `after` into those that `before` had too, and the rest. */
export function compareFailures(before: string, after: string): { old: string[]; fresh: string[] } {
  const [earlier, later] = [read(before), read(after)];
  // Counted, since two cases can share a name, and two errors a message.
  const failedBefore = stockOf(failuresIn(earlier));
  const [old, fresh] = [new Set<string>(), new Set<string>()];
  for (const name of failuresIn(later)) (failedBefore(name) ? old : fresh).add(name);

  const cutShort = hasTotals(earlier) && !hasTotals(later);
  if (cutShort && fresh.size === 0) fresh.add('The run ended before its summary.');
  return { old: [...old].filter((name) => !fresh.has(name)), fresh: [...fresh] };
}

/** How many cases passed or failed, if the runner says so. */
export function testsRun(output: string): number | undefined {
  const counts = read(output).runs.flatMap((run) => (run.counts && casesRun(run.counts)) ?? []);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}

function read(output: string): Report & { lines: readonly string[] } {
  const lines = withoutPrefixes(logLines(output).map(shortened));
  return { lines, ...readReport(lines, true) };
}

function hasTotals({ runs }: Report): boolean {
  return runs.some(({ counts }) => counts);
}

function failuresIn(report: ReturnType<typeof read>): string[] {
  const named = [
    ...failuresOf(report).map(({ name, identity }) => identity ?? name),
    ...report.rest.lines.filter((line) => CRASH.test(line) || PLACELESS_ERROR.test(line)),
  ];
  if (named.length > 0) return named.map(steady);
  const lines = report.lines.filter(Boolean);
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
