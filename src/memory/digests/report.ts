import type { LogDigest } from '../../protocol/digests.ts';
import type { Counts, Finding, Format } from './format.ts';
import { cargo } from './formats/cargo.ts';
import { annotated, biome, eslint, located, tsc } from './formats/diagnostics.ts';
import { go } from './formats/go.ts';
import { jest, mocha, vitest } from './formats/javascript.ts';
import { maven } from './formats/maven.ts';
import { pytest } from './formats/pytest.ts';
import { rspec } from './formats/rspec.ts';
import { nodeTest, tap } from './formats/tap.ts';
import { sympy, unittest } from './formats/unittest.ts';
import { CRASH, DOUBT, EXCEPTION, FAILED_BUILD, FAILED_CASE, FAILED_STEP } from './signs.ts';
import { countsFailures, countsIn, secondsIn } from './totals.ts';
import { Unread } from './unread.ts';

/** A failing case can quote anything, so the runners take their lines before the compilers do. */
const FORMATS: readonly Format[] = [
  ...[pytest, unittest, sympy, jest, vitest, rspec, mocha, tap, nodeTest, go, cargo, maven],
  ...[tsc, eslint, biome, annotated, located],
];

/** GitHub Actions marks the lines in which it finds a place. */
const ANNOTATION = /^##\[(?:error|warning)\](?=\S+[:(]\d| +\d+:\d+ )/;

export type Verdict = LogDigest['verdict'];

/** What one tool said, over all of its runs in the log. */
export interface Run {
  kind: string;
  findings: Finding[];
  /** Left out if it has given no totals. */
  counts?: Counts;
  seconds?: number;
  /** Whether a test runner began, and did not come to its totals. */
  cutShort: boolean;
}

export interface Report {
  runs: Run[];
  /** What no format explains: prints, crashes, other programs. */
  rest: Unread;
}

/** With `anyFormat`, a failure is taken even from a tool that has left no other sign. */
export function readReport(lines: readonly string[], anyFormat = false): Report {
  const rest = new Unread(lines.map((line) => line.replace(ANNOTATION, '')));
  const has = (pattern?: RegExp) => pattern && rest.lines.some((line) => pattern.test(line));
  const read = FORMATS.flatMap((format) => {
    const signed = has(format.sign) || has(format.total);
    const findings = signed || anyFormat ? format.read(rest) : [];
    return signed || findings.length > 0 ? { format, findings } : [];
  });

  const take = (pattern?: RegExp) =>
    pattern ? rest.takeLines(pattern).map(({ head }) => head.input) : [];
  const runs = read.map(({ format, findings }): Run => {
    const { total, telling } = format;
    const totals = rest.lines.filter((line) => total?.test(line));
    const cutShort = totals.length > 0 ? format.hasDied?.(rest.lines) : total && !has(format.end);
    if (!has(telling)) take(total);
    const times = take(format.time);
    const counts = totals.length > 0 ? (format.count ?? countsIn)(totals) : undefined;
    const seconds = secondsIn(format.time ? times : totals);
    return { kind: format.kind, findings, counts, seconds, cutShort: Boolean(cutShort) };
  });
  for (const [index, { format }] of read.entries()) {
    // Of a run that died, progress is all that shows how far it came.
    if (runs[index]?.cutShort && runs[index].findings.length === 0) continue;
    take(format.routine);
    format.tidy?.(rest);
  }
  // What npm says before it runs a script.
  rest.takeBlocks(/^> \S+@\S+ \S+/, (line) => !line.startsWith('> '));
  return { runs, rest };
}

export function failuresOf({ runs }: Report): Finding[] {
  return runs.flatMap(({ findings }) => findings.filter(({ severity }) => severity !== 'warning'));
}

/** `succeeded` is how the command ended, if that is known. It cannot outweigh a failure in the log. */
export function verdictOf(report: Report, succeeded?: boolean): Verdict {
  const { runs, rest } = report;
  const shows = (...signs: RegExp[]) =>
    rest.lines.some((line) => signs.some((sign) => sign.test(line)));
  const counts = runs.map((run) => run.counts ?? {});
  if (succeeded === false || failuresOf(report).length > 0 || counts.some(countsFailures))
    return 'failed';
  // A passing test may print any of these.
  if (shows(CRASH, FAILED_STEP, FAILED_BUILD, FAILED_CASE)) return succeeded ? 'unknown' : 'failed';
  if (shows(EXCEPTION)) return runs.length > 0 || succeeded ? 'unknown' : 'failed';
  if (shows(DOUBT)) return 'unknown';
  const ranSome = counts.some((each) =>
    Object.entries(each).some(([name, n]) => n && /passed|run/.test(name)),
  );
  return ranSome && !runs.some(({ cutShort }) => cutShort) ? 'passed' : 'unknown';
}
