import { groupBy } from '../../../protocol/groups.ts';
import { beginsMoreOften, type Detail, type Finding, type Format } from '../format.ts';
import { ownPlaceIn, ownPlacesIn, tidied, tracebackDetail } from '../frames.ts';
import { atOutdent, type Block, type Unread } from '../unread.ts';

const START = /^=+ test session starts =+$/;
const TOTAL =
  /^(?:=+ )?(?:\d+ (?:passed|failed|skipped|deselected|x(?:passed|failed)|warnings?|errors?)(?:, \d+ [a-z ]+)*|no tests ran) in [\d.]+(?:s| seconds)\b/;
const OWN_SECTION =
  /^=+ (?:test session starts|X?FAILURES|ERRORS|X?PASSES|warnings summary.*|short test summary info) =+$/;
/** Those of plug-ins too. A test's own banner is seldom as wide as the screen. */
const SECTION = new RegExp(
  `${OWN_SECTION.source}|^(?=.{79})[=!]+ .* [=!]+$|^-+ (?:coverage:|generated) `,
);
const CAPTURED = /^-+ Captured (.+?) -+$/;
const TITLE = /^_+ (?!_ )(?:(ERROR) (?:at \w+ of|collecting) )?(.+?) _+$/;
const SUMMARY =
  /^(FAILED|ERROR|SUBFAIL\S*) ([^\s[][^[]*?(?:::[^[]*?|\.py)(?:\[.*?\])?)(?: - (.*))?$/;
const PROGRESS =
  /^(?:\[gw\d+\] \[ *\d+%\] (?:FAILED|ERROR) (\S+::.+)|(\S+::.+?) (?:FAILED|ERROR)(?: +\[ *\d+%\])?)$/;

export const pytest: Format = {
  kind: 'pytest',
  sign: /^=+ (?:test session starts|FAILURES|short test summary info) =+$/,
  total: TOTAL,
  // With `-qq` there are no totals.
  end: /^=+ short test summary info =+$/,
  hasDied: beginsMoreOften(START, TOTAL),
  routine:
    /^platform \w+ -- Python|^(?:rootdir|cachedir|configfile|plugins|testpaths|asyncio|created): |^collect(?:ing|ed) |^\d+ workers \[|^(?:\S+ )?[.FEsxX]+ *\[ *\d+%\]$|^\S+\.py [.FEsxX]+$|^\S+::.* (?:PASSED|SKIPPED|XFAIL|XPASS)\b|^(?:\[gw\d+\] .{7})?(?:PASSED|SKIPPED|XFAIL|XPASS)(?: |$)|^-- Docs: https:/,
  tidy: (log) => log.takeLines(OWN_SECTION),
  read(log) {
    takeInnerSessions(log);
    // With workers, each case is also named when it begins.
    if (
      log.lines.some((line) => line.startsWith('[gw')) &&
      log.lines.some((line) => TOTAL.test(line))
    )
      log.takeLines(/^scheduling tests via |^\S+\.py::[^\s[]+(?:\[.*\])?$/);
    log.takeBlocks(/^=+ warnings summary.* =+$/, (line) => SECTION.test(line) || TOTAL.test(line));
    const reports = takeReports(log);
    // With `-vv`, and in CI, the summary repeats all of each message.
    const summaries = log.takeBlocks(SUMMARY, atOutdent).map(({ head, at, body }): Finding => {
      const [line, word, name = '', message] = head;
      // An error outside a test has no name of its own, so its words stand in.
      const identity = word === 'ERROR' ? line : undefined;
      return { name, at, identity, message: tidied([message ?? '', ...body]), places: [] };
    });
    const summarized = new Set(summaries.map(({ name }) => name));
    const others = log.takeLines(PROGRESS).flatMap(({ head, at }) => {
      const name = head[1] ?? head[2] ?? '';
      return summarized.has(name) ? [] : { name, at, message: [], places: [] };
    });
    return joined([...summaries, ...others], reports);
  },
};

/** A test that runs pytest has that run's failures and totals in its captured output. */
function takeInnerSessions(log: Unread): void {
  const lastTotal = log.lines.findLastIndex((line) => TOTAL.test(line));
  let [capturing, start] = [false, -1];
  for (const [index, line] of log.lines.slice(0, lastTotal).entries()) {
    if (CAPTURED.test(line)) capturing = true;
    else if (START.test(line) && capturing && start < 0) start = index;
    else if (TOTAL.test(line) && start >= 0) {
      log.lines.fill('', start, index + 1);
      start = -1;
    } else if (TOTAL.test(line) || (start < 0 && line.includes('= short test summary'))) {
      capturing = false;
    }
  }
}

function takeReports(log: Unread): Block[] {
  const reports: Block[] = [];
  let start = -1;
  for (let index = 0; index <= log.lines.length; index++) {
    const line = log.line(index);
    if (index < log.lines.length && !SECTION.test(line) && !TOTAL.test(line)) continue;
    if (start >= 0)
      for (const report of log.takeBlocks(TITLE, () => false, start, index)) reports.push(report);
    start = /^=+ (?:FAILURES|ERRORS) =+$/.test(line) ? index : -1;
  }
  return reports;
}

/** A case is named in full by the summary, and explained under a shorter title. */
function joined(named: Finding[], reports: Block[]): Finding[] {
  // One case can fail, and have an error in its tear-down too.
  const keyOf = (title: string, isError: unknown) => `${isError ? 'E' : 'F'} ${title}`;
  const byTitle = groupBy(reports.toReversed(), ({ head }) => keyOf(head[2] ?? '', head[1]));
  const explained = named.map((finding) => {
    const [path = '', parameters = ''] = finding.name.split(/(?=\[)(.*)/);
    const title = path.replace(/^.*?::/, '').replaceAll('::', '.') + parameters;
    const report = byTitle.get(keyOf(title, finding.identity))?.pop();
    return report ? { ...finding, at: report.at, ...detailOf(report.body) } : finding;
  });
  const unnamed = [...byTitle.values()].flat().map(({ head, at, body }) => {
    return { name: head[2] ?? '', at, ...detailOf(body) };
  });
  // Doctests and plug-ins title their reports in ways of their own.
  const bare = explained.filter((finding, index) => finding === named[index]);
  if (bare.length !== unnamed.length) return [...explained, ...unnamed];
  unnamed.sort((a, b) => b.at - a.at);
  return explained.map((finding, index) =>
    finding === named[index] ? { ...finding, ...unnamed.pop(), name: finding.name } : finding,
  );
}

function detailOf(body: string[]): Detail {
  const captured = body.findIndex((line) => CAPTURED.test(line));
  const trace = captured < 0 ? body : body.slice(0, captured);
  const printed = tidied(body.slice(trace.length)).map((line) => line.replace(CAPTURED, '[$1]'));
  const errors = tidied(trace.flatMap((line) => /^E( .*)/.exec(line)?.[1] ?? []));
  if (errors.length === 0) {
    const detail = tracebackDetail(trace);
    return { ...detail, message: [...detail.message, ...printed] };
  }
  const frames = trace.filter((line) => /^[^\sE>]\S*:\d+:(?: in \S+| \w+)?$/.test(line));
  const isOwn = ownPlaceIn(frames.at(-1) ?? '') !== undefined;
  const statement = trace.findLast((line) => line.startsWith('> '));
  return {
    message: [...errors, ...printed],
    places: ownPlacesIn(frames).reverse(),
    source: isOwn ? statement?.slice(1).trim() : undefined,
  };
}
