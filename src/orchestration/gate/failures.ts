import { isFailure, readableLines } from '../../memory/digest.ts';
import { clip } from '../../protocol/text.ts';

const LINE_CHARACTERS = 500;
const LAST_LINES = 10;

/** Lines that name a failure. The groups, joined, are its name: what may shift is outside them. */
const FAILED = {
  pytest: /^(?:FAILED|SUBFAIL\S*) (\S+::.+?)(?: - .*)?$/,
  unittest: /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+ \(.+)$/,
  tap: /^not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)$/,
  'node:test': /^✖ (?!failing tests:|\d+ problems? )(.+)$/,
  'vitest, and the files of jest': /^FAIL {2}(.+)$/,
  jest: /^● (?!Console$)(.+)$/,
  mocha: /^\d+\) (.+)$/,
  go: /^--- FAIL: (\S+)/,
  'go, a package': /^FAIL\t(\S+)(?: (\[.+\]))?/,
  cargo: /^test (.+?)(?: \(line \d+\))? \.\.\. FAILED$/,
  surefire: /^(?:\[ERROR\] )?(?!Tests run)(\S+?)(?: --)? +Time elapsed.*<<< (?:FAILURE|ERROR)!$/,
  rspec: /^rspec (\S+?)(?::\d+|\[[\d:]+\]) (# .+)$/,
  'pytest, outside a test': /^(ERROR \S+\.py\b.*)$/,
  'tsc and javac': /^(?:\[ERROR\] )?(\S+\.\w+)(?:\(\d+,\d+\):|:\[\d+,\d+\]) (.+)$/,
  'compilers and linters':
    /^(\S+\.\w+):\d+(?::\d+:?|(?=: (?:fatal )?error):) (?!warning|note)(.+)$/,
  eslint: /^\d+:\d+ +(error .+)$/,
  rustc: /^(error(?:\[E\d+\])?: (?!test failed|\d+ targets? failed).+)$/,
  crash: /^((?:panic: |fatal error: |Segmentation fault|Bail out!|INTERNALERROR).*)$/,
};

/** The runners' own totals. Several may be in one output, and they add up. */
const TOTALS = [
  /^(?:=+ )?\d+ \w+(?:, \d+ \w+)* in [\d.]+s/,
  /^Tests:? +\d+ /,
  /^test result: /,
  /^\d+ (?:passing|failing)\b/,
  /^[#ℹ] (?:pass|fail) \d+$/,
];

/** Sorts the failures of `after` into those that `before` had too, and the rest. */
export function compareFailures(before: string, after: string): { old: string[]; fresh: string[] } {
  const earlier = new Map<string, number>();
  for (const name of failuresIn(before)) earlier.set(name, (earlier.get(name) ?? 0) + 1);

  const [old, fresh] = [new Set<string>(), new Set<string>()];
  // Counted, since two cases can share a name, and two errors a message.
  for (const name of failuresIn(after)) {
    const left = earlier.get(name) ?? 0;
    earlier.set(name, left - 1);
    (left > 0 ? old : fresh).add(name);
  }
  return { old: [...old], fresh: [...fresh] };
}

/** How many cases passed or failed, if the runner says so. */
export function testsRun(output: string): number | undefined {
  const totals = linesOf(output).filter((line) => TOTALS.some((total) => total.test(line)));
  if (totals.length === 0) return undefined;
  const counts = totals.join('\n').matchAll(/(\d+) (?:pass|fail)|^. (?:pass|fail) (\d+)/gm);
  return [...counts].reduce((sum, [, leading, trailing]) => sum + Number(leading ?? trailing), 0);
}

function failuresIn(output: string): string[] {
  const lines = linesOf(output);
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
    .map((line) => clip(line.trim(), LINE_CHARACTERS))
    .filter(Boolean);
}

/** Without what differs between two runs of the same failure. */
function steady(line: string): string {
  return line
    .replace(/ ?\(?\b\d[\d.]* ?(?:[mµn]?s|sec(?:onds)?)\b\)?/g, '')
    .replace(/\b0x[\da-f]{6,}/gi, '0x…')
    .replace(/(?:\/private)?\/(?:tmp|var\/folders\/[^/]+\/[^/]+\/T)\/[^/\s]+/g, '…')
    .replace(/(\.[a-z]+):\d+(?::\d+)?/g, '$1')
    .replace(/\s+/g, ' ')
    .trim();
}
