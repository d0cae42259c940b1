import { dataLines } from './data.ts';
import { excerptOf, warmest } from './excerpt.ts';
import { failureList } from './failure-list.ts';
import type { Finding } from './format.ts';
import { isForeignFrame } from './frames.ts';
import { heatOf } from './heat.ts';
import { failuresOf, type Report, type Verdict } from './report.ts';
import { failedSteps } from './steps.ts';
import { tokensInAll } from './tokens.ts';
import { excerptLines, headingOf, type Source } from './wording.ts';

/** In estimated tokens. With heading and notes, the digest of a CI log stays within 600 real ones. */
export const BUDGETS = { excerpt: 540, failures: 1200, warnings: 250, rest: 250, wholeRest: 700 };
/** How much of a CI log's budget may go to the failures that are not quoted. */
const LIST_SHARES = [0, 0.12, 0.25, 0.4];

/** A command's verdict and failures, and then what else it printed. */
export function runLines(
  report: Report,
  verdict: Verdict,
  rest: string[],
  source: Source,
): string[] {
  const failures = failureList(failuresOf(report), BUDGETS.failures, source.numberOf);
  const warnings = report.runs.flatMap(({ findings }) =>
    findings.filter(({ severity }) => severity === 'warning'),
  );
  return [
    headingOf(verdict, report.runs),
    ...failures,
    ...failureList(warnings, BUDGETS.warnings, source.numberOf),
    ...(rest.length > 0 ? ['[Other output:]', ...rest] : []),
  ];
}

/** The indexes of what no format explains, with the blank lines inside it. */
function unexplained({ rest }: Report, lines: readonly string[]): number[] {
  const shown: number[] = [];
  let blanks = 0;
  for (const [index, line] of lines.entries()) {
    if (rest.isTaken(index)) blanks = -Infinity;
    else if (line === '') blanks++;
    else {
      if (blanks > 0 && shown.length > 0) shown.push(index - 1);
      shown.push(index);
      blanks = 0;
    }
  }
  return shown;
}

/** Prints are whole if they are few, since someone may have put them there to be read. */
export function restAsPrints(report: Report, source: Source): string[] {
  const { rest } = report;
  for (const [index, line] of rest.lines.entries()) if (isForeignFrame(line)) rest.take(index);
  const { lines } = rest;
  const all = unexplained(report, lines).map((index) => lines[index] ?? '');
  if (all.length <= BUDGETS.wholeRest && tokensInAll(all) <= BUDGETS.wholeRest) return all;
  return excerptLines(excerptOf(lines, BUDGETS.rest), lines, source);
}

/** For a command that showed a file or the like, as well as running tests. */
export function restAsData(report: Report, lines: readonly string[], source: Source): string[] {
  const indexes = unexplained(report, lines);
  const all = indexes.map((index) => lines[index] ?? '');
  return dataLines(all, { ...source, numberOf: (at) => source.numberOf(indexes[at] ?? 0) }) ?? all;
}

/**
 * A CI job cannot be run again to see more, so its failures are quoted as they stand, among the
 * lines around them. Those that this leaves out are listed, and if they are many, all are.
 */
export function ciLines(
  lines: readonly string[],
  report: Report,
  verdict: Verdict,
  source: Source,
): string[] {
  const inFailedStep = new Uint8Array(lines.length);
  for (const { first, last } of failedSteps(lines)) inFailedStep.fill(1, first, last + 1);
  const matters = ({ at }: Finding) => inFailedStep[at] === 1;
  const failures = failuresOf(report).filter(matters);
  const runs = report.runs.filter(
    ({ counts, findings }) =>
      counts || findings.some((each) => matters(each) && each.severity !== 'warning'),
  );
  const heading = runs.length > 0 ? [headingOf(verdict, runs)] : [];
  if (verdict === 'passed') return heading;

  const room = BUDGETS.excerpt - tokensInAll(heading);
  const rows = heatOf(lines);
  const listOf = (some: Finding[]) => failureList(some, room * 0.75, source.numberOf);
  for (const share of LIST_SHARES) {
    const quoted = excerptLines(warmest(rows, room * (1 - share)), lines, source);
    const text = quoted.join('\n');
    const list = listOf(failures.filter((failure) => !isQuoted(failure, text)));
    if (tokensInAll(list) <= room * share) return [...heading, ...list, ...quoted];
  }
  const list = listOf(failures);
  const rest = excerptOf(report.rest.lines, Math.min(room / 4, room - tokensInAll(list)));
  return [...heading, ...list, ...excerptLines(rest, report.rest.lines, source)];
}

/** Its name and message may be put together from several lines, so their ends are looked for. */
function isQuoted({ name, message: [first = ''] }: Finding, text: string): boolean {
  const title = name.split(/::| > /).at(-1) ?? '';
  return text.includes(title.slice(-20)) && text.includes(first.slice(-20));
}
