import { groupBy } from '../../../protocol/groups.ts';
import type { Detail, Finding, Format } from '../format.ts';
import { isFrame, ownPlacesIn, tidied } from '../frames.ts';
import { atOutdent, type Ends, type Unread } from '../unread.ts';

const PACKAGE = /^(?:ok {2}|FAIL)\t(\S+)(?:\t(?:[\d.]+s|\(cached\))| (\[.+\]))/;
const MARK = /^\s*(?:--- (?:FAIL|PASS|SKIP)|=== (?:RUN|PAUSE|CONT|NAME) )/;

const atMark: Ends = (line, ...rest) => MARK.test(line) || atOutdent(line, ...rest);

export const go: Format = {
  kind: 'go test',
  sign: /^=== RUN {3}\S|^--- FAIL: \S+ \(/,
  total: PACKAGE,
  telling: /\tcoverage: /,
  count(totals) {
    const passed = totals.filter((line) => line.startsWith('ok')).length;
    return { 'packages failed': totals.length - passed, 'packages passed': passed };
  },
  routine:
    /^\s*--- (?:PASS|SKIP): |^=== (?:RUN|PAUSE|CONT|NAME) |^(?:PASS|FAIL)$|^\? +\t|^exit status 1$|^go: downloading /,
  read(log) {
    const findings: Finding[][] = [];
    let start = 0;
    for (let end = 0; end <= log.lines.length; end++) {
      if (end < log.lines.length && !PACKAGE.test(log.line(end))) continue;
      findings.push(readPackage(log, start, end));
      start = end + 1;
    }
    return findings.flat();
  },
};

function readPackage(log: Unread, start: number, end: number): Finding[] {
  const [total = '', path, why] = PACKAGE.exec(log.line(end)) ?? [];
  if (total.startsWith('ok')) return [];
  const failed = log.takeBlocks(/^\s*--- FAIL: (\S+)/, atMark, start, end);
  if (failed.length === 0 && !path) return [];

  const names = new Set(failed.map(({ head }) => head[1] ?? ''));
  const parents = new Set([...names].map((name) => name.replace(/\/[^/]*$|^[^/]*$/, '')));
  const logged = groupBy(takeLogged(log, names, start, end), ({ name }) => name);
  const findings = failed.flatMap(({ head: [, name = ''], at, body }): Finding | [] => {
    const lines = [...(logged.get(name) ?? []).map(({ line }) => line), ...body];
    if (parents.has(name) && !lines.some(Boolean)) return [];
    return { name, at, identity: path && `${path}: ${name}`, ...loggedDetail(lines) };
  });

  const ends = (line: string) => /^(?:FAIL|exit status \d+)$/.test(line);
  const [panic] = log.takeBlocks(/^(?:panic|fatal error): .*/, ends, start, end);
  const crash = panic && panicDetail([panic.head[0], ...panic.body]);
  const last = findings.at(-1);
  if (crash && last && last.at + 1 === panic.at) Object.assign(last, crash);
  else if (crash || findings.length === 0) {
    const detail = crash ?? { message: [], places: [] };
    findings.push({
      name: [path ?? 'panic', why].join(' ').trim(),
      at: panic?.at ?? end,
      ...detail,
    });
  }
  return findings;
}

/** With `-v`, what a test logs comes before its verdict, under the last line that named it. */
function takeLogged(log: Unread, names: Set<string>, start: number, end: number) {
  const logged: { name: string; line: string }[] = [];
  let name = '';
  for (let index = start; index < end; index++) {
    const line = log.line(index);
    if (MARK.test(line)) name = /^=== \w+ +(\S+)/.exec(line)?.[1] ?? '';
    else if (names.has(name) && line.startsWith('    ')) {
      logged.push({ name, line });
      log.take(index);
    }
  }
  return logged;
}

/** Each message begins with its place. That of the last is the likeliest to be the failure's. */
function loggedDetail(lines: string[]): Detail {
  const message = tidied(lines);
  const places = ownPlacesIn(message.filter((line) => /^\S+\.go:\d+:/.test(line)));
  if (places.length !== 1) return { message, places: places.slice(-1) };
  return { message: tidied(message.map((line) => line.replace(/^\S+\.go:\d+: ?/, ''))), places };
}

function panicDetail(lines: string[]): Detail {
  const stack = lines.findIndex((line) => line.startsWith('goroutine '));
  return {
    message: tidied(stack < 0 ? lines : lines.slice(0, stack)),
    places: ownPlacesIn(lines.filter(isFrame)),
  };
}
