import type { Detail, Finding, Format } from '../format.ts';
import { isFrame, ownPlacesIn, stackDetail, tidied } from '../frames.ts';
import { countsIn } from '../totals.ts';
import { atOutdent, type Ends, indentOf } from '../unread.ts';

const PLAN = /^1\.\.(\d+)$/;
const RESULT = /^\s*(?:(?:not )?ok\b|# Subtest|\d+\.\.\d+$)/;
/** Node's message for a comparison already shows both sides. */
const COMPARISON = /\+ actual - expected|\S !== \S/;
const UNTOLD = /^(?:duration_ms|type|failureType|code|name|location|at|stack|operator|signal)$/;

/** A result's diagnostics are indented, or else are comments. */
const atNextResult: Ends = (line, head, index) =>
  RESULT.test(line) || (atOutdent(line, head, index) && !/^\s*#(?: {2}|$)|^\s*# \(in /.test(line));

/** The Test Anything Protocol, of Node's runner, tape, Bats, Perl and others. */
export const tap: Format = {
  kind: 'tap',
  sign: /^TAP version \d+$|^ok 1 |^not ok \d+ /,
  total: /^# (?:tests|pass|fail|cancelled|skipped) +\d+(?:$|,)|^1\.\.\d+$/,
  count(totals) {
    const counts = countsIn(totals);
    if (totals.some((line) => !PLAN.test(line))) return counts;
    return { ...counts, run: totals.reduce((sum, line) => sum + Number(line.slice(3)), 0) };
  },
  time: /^# duration_ms \d/,
  routine: /^TAP version|^\s*(?:# Subtest|\d+\.\.\d+$)|^# (?:suites|todo) \d+$|^# ok$/,
  read(log) {
    const unfinished = brokenPlan(log.lines);
    const failed = log.takeBlocks(
      /^\s*not ok\b ?(\d*) ?(?:- )?(?!.*# (?:TODO|SKIP))(.*)$/i,
      atNextResult,
    );
    const outsideYaml: Ends = (line, _, index) =>
      log.line(index - 1).trim() === '...' ||
      (RESULT.test(log.line(index - 1)) && line.trim() !== '---');
    log.takeBlocks(/^\s*(?:ok \d|not ok .*# (?:TODO|SKIP))/i, outsideYaml);
    const findings = failed
      .filter(({ body }) => !body.some((line) => line.endsWith("failureType: 'subtestsFailed'")))
      .map(({ head: [, number, title], at, body }) => {
        const detail = body[0]?.trim() === '---' ? yamlDetail(body.slice(1)) : stackDetail(body);
        return { name: title || `test ${number}`, at, ...detail };
      });
    return [...findings, ...unfinished];
  },
};

/** A plan that stands first is all that shows that a run has stopped early. */
function brokenPlan(lines: readonly string[]): Finding[] {
  const isResult = (line: string) => /^(?:not )?ok\b/.test(line);
  const at = lines.findIndex((line) => PLAN.test(line) || isResult(line));
  const planned = Number(PLAN.exec(lines[at] ?? '')?.[1] ?? 0);
  const ran = lines.filter(isResult).length;
  const message = [`${planned} tests were planned, and ${ran} ran`];
  return ran < planned ? [{ name: 'The run stopped early', at, message, places: [] }] : [];
}

function yamlDetail(body: string[]): Detail {
  const fields = new Map<string, string[]>();
  let field: string[] = [];
  for (const line of tidied(body)) {
    if (line === '...') break;
    const key = /^(\w+):/.exec(line)?.[1];
    if (key) {
      field = [];
      fields.set(key, field);
    }
    field.push(line);
  }
  const textOf = (key: string) =>
    tidied((fields.get(key) ?? []).map((line) => line.replace(/^\w+: ?(?:[|>]-?$)?/, ''))).map(
      (line, _, all) => (all.length === 1 ? line.replace(/^(['"])(.*)\1$/, '$2') : line),
    );
  const [first, ...error] = textOf('error');
  const title = [...textOf('name'), ...(first ? [first] : [])].join(': ');
  const compared = [title, ...error].some((line) => COMPARISON.test(line));
  const told = (key: string) =>
    key !== 'error' && !UNTOLD.test(key) && !(compared && /^(?:expected|actual)$/.test(key));
  const rest = [...fields].flatMap(([key, lines]) => (told(key) ? lines : []));
  const stack = ownPlacesIn((fields.get('stack') ?? []).slice(1));
  return {
    message: [title, ...error, ...rest].filter(Boolean),
    places: stack.length > 0 ? stack : ownPlacesIn([...textOf('location'), ...textOf('at')]),
  };
}

/** The reporter that Node's runner uses by default. */
export const nodeTest: Format = {
  kind: 'node:test',
  sign: /^\s*[✔✖] .* \([\d.]+ms\)$(?<=\.\d+ms\))/,
  total: /^ℹ (?:tests|pass|fail|cancelled|skipped) \d+$/,
  end: /^Failed tests:$/,
  time: /^ℹ duration_ms \d/,
  routine: /^\s*[▶✔﹣⚠] |^ℹ (?:suites|todo) \d+$|^✖ failing tests:$|^test at \S+:\d+$/,
  read(log) {
    // The list at the end repeats the failures, without their suites.
    const lists = log.lines.includes('✖ failing tests:');
    const head = /^\s*✖ (?!failing tests:|\d+ problems? )(.+?)(?: \([\d.]+ms\))?( # .*)?$/;
    const ends: Ends = (line, ...rest) => /^\s*[▶✔﹣]/.test(line) || atOutdent(line, ...rest);
    return log.takeBlocks(head, ends).flatMap(({ head: [line, name = '', todo], at, body }) => {
      const origin = log.line(at - 1);
      const listed = origin.startsWith('test at ') || log.line(at - 2) === '✖ failing tests:';
      if (/^ +'\d+ subtests? failed'$/.test(body[0] ?? '')) return [];
      if (todo || (lists && (!listed || indentOf(line) > 0))) return [];
      const compared = body.some((text) => COMPARISON.test(text));
      const end = compared ? body.findLastIndex(isFrame) + 1 || undefined : undefined;
      const { message, places } = stackDetail(body.slice(0, end));
      return { name, at, message, places: places.length > 0 ? places : ownPlacesIn([origin]) };
    });
  },
};
