import { groupBy } from '../../../protocol/groups.ts';
import { beginsMoreOften, type Detail, type Format } from '../format.ts';
import { ownPlacesIn, stackDetail } from '../frames.ts';

const START = /^running \d+ tests?$/;
const TOTAL = /^test result: /;
const PANIC = /^thread '.*panicked at /;
const BACKTRACE = /^stack backtrace:$|^ +\d+: \S|^note: .*RUST_BACKTRACE/;

export const CARGO_PROGRESS =
  /^ +(?:Compiling|Checking|Finished|Running|Doc-tests|Download(?:ing|ed)|Updating|Locking|Adding|Blocking) /;

export const cargo: Format = {
  kind: 'cargo test',
  sign: START,
  total: TOTAL,
  hasDied: beginsMoreOften(START, TOTAL),
  routine: new RegExp(
    `${CARGO_PROGRESS.source}|${START.source}|^test .* \\.\\.\\. (?:ok|ignored.*)$|^[.iF]+(?: \\d+/\\d+)?$|^error: (?:doc)?test failed, to rerun`,
  ),
  read(log) {
    const ends = (line: string) => /^(?:failures|successes):$/.test(line) || TOTAL.test(line);
    const failed = log.takeLines(
      /^(?:test (.+?)(?: - (?:should panic|compile(?: fail)?))? \.\.\.|(\S+) ---) FAILED$/,
    );
    const outputs = log.takeBlocks(/^---- (.+) stdout ----$/, ends);
    const listed = log
      .takeBlocks(/^failures:$/, (line) => !line.startsWith('    '))
      .flatMap(({ at, body }) => body.map((line) => ({ name: line.trim(), at })));
    // A run that dies gives no list, and one that prints as it goes splits its verdicts.
    const marked = failed.map(({ head, at }) => ({ name: head[1] ?? head[2] ?? '', at }));
    const known = new Set(marked.map(({ name }) => name));
    const byName = groupBy(outputs.toReversed(), ({ head }) => head[1]);
    return [...marked, ...listed.filter(({ name }) => !known.has(name))].map(({ name, at }) => {
      const output = byName.get(name)?.pop();
      const identity = name.replace(/ \(line \d+\)$/, '');
      return { name, identity, at: output?.at ?? at, ...detailOf(output?.body ?? []) };
    });
  },
};

/** The panic comes first, and then what the test had printed. */
function detailOf(body: string[]): Detail {
  const lines = body.filter((line) => !BACKTRACE.test(line));
  const at = lines.findIndex((line) => PANIC.test(line));
  if (at < 0) return stackDetail(lines);
  const where = (lines[at] ?? '').replace(PANIC, '');
  // Before Rust 1.73, the message stood in this line.
  const inline = where.startsWith("'") ? [where] : [];
  const { message, places } = stackDetail([
    ...inline,
    ...lines.slice(at + 1),
    ...lines.slice(0, at),
  ]);
  return { message, places: [...ownPlacesIn([where]), ...places] };
}
