import { grouped, listed, plural } from '../../protocol/text.ts';
import type { Excerpt } from './excerpt.ts';
import type { Run, Verdict } from './report.ts';
import { countsFailures } from './totals.ts';

/** How a digest speaks of the log that it stands for. */
export interface Source {
  /** By which `read_log` reaches it, if it can. */
  ref?: string;
  lineCount: number;
  numberOf(index: number): number;
}

const VERDICTS = { passed: 'PASSED', failed: 'FAILED', unknown: 'NO CLEAR VERDICT' };

export function headingOf(verdict: Verdict, runs: readonly Run[]): string {
  return `${VERDICTS[verdict]}. ${runs.map(summaryOf).join('; ')}`;
}

function summaryOf({ kind, findings, counts, seconds, cutShort }: Run): string {
  const found = (severity?: string) => findings.filter((each) => each.severity === severity).length;
  const tally = {
    ...(counts ?? { failed: 0, errors: found('error'), warnings: found('warning') }),
  };
  // Totals may leave out what failed before any case could run.
  if (!countsFailures(tally)) tally.failed = found();
  const parts = Object.entries(tally)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${grouped(count)} ${count === 1 ? name.replace(/s\b/, '') : name}`);
  if (cutShort) parts.push('ended before its summary');
  const time = seconds === undefined ? '' : ` in ${Number(seconds.toFixed(seconds < 1 ? 3 : 1))} s`;
  return `${kind}: ${parts.join(', ') || 'no tests ran'}${time}`;
}

/** Each stretch begins with the number of its line. */
export function excerptLines(
  { stretches, missed }: Excerpt,
  lines: readonly string[],
  { numberOf }: Source,
): string[] {
  const shown = stretches.flatMap((stretch) => [
    `[line ${numberOf(stretch[0] ?? 0)}]`,
    ...stretch.map((index) => lines[index] ?? ''),
  ]);
  if (missed.length === 0) return shown;
  const numbers = missed.map((index) => String(numberOf(index)));
  return [...shown, `[Other lines that look like failures: ${listed(numbers, ', ', 3)}]`];
}

export function noteOf({ ref, lineCount }: Source): string {
  const lines = plural(lineCount, 'line');
  return ref ? `[Digest. read_log ref "${ref}" has all ${lines}.]` : `[Digest of ${lines}.]`;
}
