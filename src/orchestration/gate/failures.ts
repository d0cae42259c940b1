import { isFailure, readableLines } from '../../memory/digest.ts';
import { clip } from '../../protocol/text.ts';
import { stockOf } from './stock.ts';

const LINE_CHARACTERS = 500;
const LAST_LINES = 10;

/** Lines that name a failure. The groups, joined, are its name: what may shift is outside them. */
const FAILED = {
  pytest: /^(?:FAILED|SUBFAIL\S*) (\S+::.+?)(?: - .*)?$/,
  unittest: /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+ \(.+)$/,
  tap: /^not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$/,
  'node:test': /^✖ (?!failing tests:|\d+ problems? )(.+)$/,
  vitest: /^FAIL {2}(.+)$/,
  jest: /^● (?!Console$)(.+)$/,
  mocha: /^\d+\) (.+):$/,
  go: /^--- FAIL: (\S+)/,
  'go, a package': /^(FAIL\t\S+(?: \[.+\])?)/,
  cargo: /^test (.+?)(?: \(line \d+\))? \.\.\. FAILED$/,
  surefire: /^(?:\[ERROR\] )?(?!Tests run)(\S+?)(?: --)? +Time elapsed.*<<< (?:FAILURE|ERROR)!$/,
  rspec: /^rspec (\S+?)(?::\d+|\[[\d:]+\]) (# .+)$/,
  'pytest, outside a test': /^(ERROR \S+\.py\b.*)$/,
  'tsc and javac': /^(?:\[ERROR\] )?(\S+\.\w+)(?:\(\d+,\d+\):|:\[\d+,\d+\]) (.+)$/,
  'compilers and linters':
    /^(\S+\.\w+):\d+(?::\d+:?|(?=: (?:fatal )?error):) (?!warning|note)(.+)$/,
  eslint: /^\d+:\d+ +(error .+)$/,
  rustc: /^(error(?:\[E\d+\])?: (?!['"|]|test failed|\d+ targets? failed).+)$/,
  crash:
    /^((?:panic: |fatal error: |Segmentation fault|Bail out!|INTERNALERROR|Vitest caught ).*)$/,
};

/** Mocha writes a failure's suites and title on a line each. */
const MOCHA_TITLE = /^ {2}\d+\) .+(?:\n {5,}\S.*){1,10}:$/gm;

/** The runners' own totals, which add up if there are several. */
const TOTALS = [
  /^(?:=+ )?\d+ \w+(?:, \d+ \w+)* in [\d.]+s/,
  /^Tests:? +\d+ /,
  /^test result: /,
  /^\d+ (?:passing|failing)\b/,
  /^[#ℹ] (?:pass|fail) \d+$/,
  /^Ran \d+ tests? in |^(?:OK|FAILED) \(.*\)$/,
  /^(?:\[\w+\] )?Tests run: .*Skipped: \d+$/,
];
const RAN = /(?<=^(?:. pass|. fail|Ran) |Tests run: )\d+|\b\d+(?= (?:pass|fail))/gm;
/** Unittest and Surefire count these among the cases that ran. */
const SKIPPED = /(?<=skipped=|Skipped: )\d+/g;

/** Sorts the failures of `after` into those that `before` had too, and the rest. */
export function compareFailures(before: string, after: string): { old: string[]; fresh: string[] } {
  const [earlier, later] = [linesOf(before), linesOf(after)];
  // Counted, since two cases can share a name, and two errors a message.
  const failedBefore = stockOf(failuresIn(earlier));
  const [old, fresh] = [new Set<string>(), new Set<string>()];
  for (const name of failuresIn(later)) (failedBefore(name) ? old : fresh).add(name);

  const cutShort = earlier.some(isTotal) && !later.some(isTotal);
  if (cutShort && fresh.size === 0) fresh.add('The run ended before its summary.');
  return { old: [...old].filter((name) => !fresh.has(name)), fresh: [...fresh] };
}

/** How many cases passed or failed, if the runner says so. */
export function testsRun(output: string): number | undefined {
  const totals = linesOf(output).filter(isTotal).join('\n');
  const sum = (counts: RegExp) =>
    [...totals.matchAll(counts)].reduce((all, [count]) => all + Number(count), 0);
  return totals ? sum(RAN) - sum(SKIPPED) : undefined;
}

function isTotal(line: string): boolean {
  return TOTALS.some((total) => total.test(line));
}

function failuresIn(lines: string[]): string[] {
  const named = lines.flatMap((line) => nameIn(line) ?? []);
  if (named.length > 0) return named.map(steady);
  const suspects = lines.filter(isFailure);
  return (suspects.length > 0 ? suspects : lines.slice(-LAST_LINES)).map(steady);
}

function nameIn(line: string): string | undefined {
  for (const pattern of Object.values(FAILED)) {
    const match = pattern.exec(line);
    if (match) return match.slice(1).join(' ');
  }
  return undefined;
}

function linesOf(output: string): string[] {
  return readableLines(output)
    .join('\n')
    .replace(MOCHA_TITLE, (title) => title.replace(/\n +/g, ' '))
    .split('\n')
    .map((line) => clip(line.trim(), LINE_CHARACTERS))
    .filter(Boolean);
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
