import { dataLines } from './data.ts';
import { excerptOf } from './excerpt.ts';
import { failureList } from './failure-list.ts';
import type { Finding } from './format.ts';
import { isForeignFrame } from './frames.ts';
import { failuresOf, type Report, type Verdict } from './report.ts';
import { failedSteps } from './steps.ts';
import { tokensInAll } from './tokens.ts';
import { excerptLines, headingOf, type Source } from './wording.ts';

/** In estimated tokens. With heading and notes, the digest of a CI log stays within 600 real ones. */
export const BUDGETS = { excerpt: 470, failures: 1200, warnings: 250, rest: 250, wholeRest: 700 };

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
 * lines around them. If that would leave one out, they are listed instead.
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
  const quoted = excerptLines(excerptOf(lines, room), lines, source);
  const text = quoted.join('\n');
  const isQuoted = ({ at, message: [first = ''] }: Finding) =>
    text.includes(lines[at] ?? '') && text.includes(first.slice(-30));
  if (failures.every(isQuoted)) return [...heading, ...quoted];

  const list = failureList(failures, room * 0.75, source.numberOf);
  const rest = excerptOf(report.rest.lines, room - tokensInAll(list));
  return [...heading, ...list, ...excerptLines(rest, report.rest.lines, source)];
}
