import { beginsMoreOften, type Finding, type Format } from '../format.ts';
import { isFrame, stackDetail } from '../frames.ts';
import { showsFailedRun } from '../signs.ts';
import { atOutdent, indentOf, type Unread } from '../unread.ts';

/** A case in the tree that Mocha and Jest print as they go. */
const LEAF = /^ {2,}(?:[✓✔√✕×○✎]|\d+\)) |^ {4,}- \w/;

export const jest: Format = {
  kind: 'jest',
  sign: /^Test Suites: .*\d+ total$|^(?:PASS|FAIL) \S+\.[cm]?[jt]sx?\b/,
  total: /^Tests: +\d+ .*total$/,
  time: /^Time: +[\d.]+ ?m?s/,
  routine: /^ ?(?:PASS|FAIL) +\S|^(?:Test Suites|Snapshots): |^Ran all test suites|^ {2}● Console$/,
  tidy: takeTree,
  read(log) {
    log.takeBlocks(/^Summary of all failing tests$/, (line) => line.startsWith('Test Suites: '));
    const findings: Finding[] = [];
    let [file, fileAt, scanned] = ['', -1, 0];
    for (const { head, at, body } of log.takeBlocks(/^ {2}● (?!Console$)(.+)$/, atOutdent)) {
      for (; scanned < at; scanned++) {
        const named = /^ ?FAIL +(.+?)(?: \([\d.]+ ?m?s.*\))?$/.exec(log.line(scanned))?.[1];
        if (named) [file, fileAt] = [named, scanned];
      }
      // In colour, this line is just like the title of one of Vitest's failures.
      if (fileAt >= 0) log.take(fileAt);
      const title = head[1] ?? '';
      const name = title === 'Test suite failed to run' && file ? file : title;
      findings.push({ name, at, ...stackDetail(body) });
    }
    return findings;
  },
};

export const vitest: Format = {
  kind: 'vitest',
  sign: /^ (?:RUN|DEV) {2}v\d+\.|^ Test Files {2}\d/,
  total: /^ +(?:Tests {2}(?:\d+ |no tests)|Errors {2}\d+ error)/,
  hasDied: beginsMoreOften(/^ RUN {2}v\d/, /^ +Tests {2}/),
  time: /^ +Duration {2}\d/,
  routine: /^ (?:RUN|DEV) {2}v|^ +[✓×↓❯→] |^ +(?:Test Files|Start at) {2}|^⎯/,
  read(log) {
    const head =
      /^ FAIL {2}(.+?)(?: \[ .+ \])?$|^⎯+ (Unhandled Rejection|Uncaught Exception|\w+ Error) ⎯+$/;
    const ends = (line: string) => /^⎯|^ Test Files {2}|^This error originated/.test(line);
    const findings = log.takeBlocks(head, ends).map(({ head, at, body }): Finding => {
      const detail = stackDetail(body);
      const identity = head[2] && `${head[2]}: ${detail.message[0]}`;
      return { name: head[1] ?? head[2] ?? '', at, identity, ...detail };
    });
    log.takeBlocks(/^(?:Vitest caught \d|This error originated in )/, (line) => /^⎯|^$/.test(line));
    // The tree of cases has each message too.
    if (findings.length > 0)
      log.takeBlocks(/^ +→ /, (line) => /^ +[✓×↓❯] |^⎯|^std(?:out|err) \||^ Test Files/.test(line));
    // Cases that failed alike are listed together, above one message.
    for (let index = findings.length - 2; index >= 0; index--) {
      const [one, next] = [findings[index], findings[index + 1]];
      if (one && next?.at === one.at + 1) findings[index] = { ...next, name: one.name, at: one.at };
    }
    return findings;
  },
};

const MOCHA_FAILING = /^ {2}\d+ failing$/;

export const mocha: Format = {
  kind: 'mocha',
  total: /^ {2}\d+ (?:passing \(\d+\w+\)|failing|pending)$/,
  // A run marks its first failure as it goes, and counts it at its end.
  hasDied: beginsMoreOften(/^ {2,}1\) /, MOCHA_FAILING),
  routine: /^ {2}[․.,!]+$/,
  tidy(log) {
    takeUnreached(log);
    takeTree(log);
  },
  read(log) {
    const findings: Finding[] = [];
    // Other runners number their failures too.
    const first = log.lines.findIndex((line) => MOCHA_FAILING.test(line));
    if (first < 0 && log.lines.some((line) => /^ {2}\d+ passing /.test(line))) return [];
    for (let at = first + 1; at < log.lines.length; at++) {
      const title = titleAt(log, at);
      if (!title) continue;
      let end = at + title.length;
      const isOver = () =>
        /^ {2}\d+\) /.test(log.line(end)) ||
        (log.line(end) === '' && (log.line(end + 1) === '' || isFrame(log.line(end - 1))));
      while (end < log.lines.length && !isOver()) end++;
      const { message, places } = stackDetail(log.take(at, end).slice(title.length));
      const name = title.join(' ').trim().replace(/ +/g, ' ');
      findings.push({
        name: name
          .replace(/^\d+\) ?/, '')
          .slice(0, -1)
          .trim(),
        at,
        places,
        message: withOneDiff(message),
      });
    }
    return findings;
  },
};

/** Mocha writes a failure's suites and title on a line each, and a colon after the last. */
function titleAt(log: Unread, at: number): string[] | undefined {
  if (!/^ {2}\d+\)(?: |$)/.test(log.line(at))) return undefined;
  for (let last = at; last < at + 12; last++) {
    const line = log.line(last);
    if (last > at && line !== '' && indentOf(line) < 5) break;
    if (line.endsWith(':')) return log.lines.slice(at, last + 1);
  }
  return undefined;
}

/** Node's assertions bring a diff, and Mocha adds its own. */
function withOneDiff(message: string[]): string[] {
  const find = (legend: string) => message.findIndex((line) => line.trim() === legend);
  const second = find('+ expected - actual');
  return find('+ actual - expected') >= 0 && second > 0 ? message.slice(0, second) : message;
}

/** With --bail, an older Mocha still prints the title of each suite that it leaves out. */
function takeUnreached(log: Unread): void {
  const isTitle = (line: string) => /^(?: {2})+\S|^$/.test(line) && !showsFailedRun(line);
  for (let at = log.lines.findLastIndex((_, index) => log.isTaken(index)); at >= 0; at--) {
    if (!isTitle(log.line(at)) || LEAF.test(log.line(at))) return;
    log.take(at);
  }
}

/** Takes the cases, and the titles of the suites directly above them. */
function takeTree(log: Unread): void {
  let below = 0;
  for (let index = log.lines.length - 1; index >= 0; index--) {
    const line = log.line(index);
    const inTree = LEAF.test(line) || (below > 2 && indentOf(line) === below - 2);
    below = inTree ? indentOf(line) : 0;
    if (inTree) log.take(index);
  }
}
