import type { Finding, Format } from '../format.ts';
import { isFrame, stackDetail } from '../frames.ts';
import type { Unread } from '../unread.ts';

const LEVEL = /^\[(?:INFO|WARNING|ERROR)\]/;

/** Maven, with Surefire or Failsafe. */
export const maven: Format = {
  kind: 'maven',
  sign: /^\[INFO\] BUILD FAILURE$/,
  total: /^(?:\[\w+\] )?Tests run: .*Skipped: \d+(?:, Flakes: \d+)?$/,
  end: /^\[INFO\] BUILD FAILURE$/,
  time: /^\[INFO\] Total time: /,
  routine:
    /^\[(?:INFO|WARNING)\]|^(?:Download(?:ing|ed)|Progress)\b|^(?:\[ERROR\] )?Tests run: |^Running [\w.$]+$|^ T E S T S$|^-{50,}$|^Results :$|^\[ERROR\](?:$| (?:Please refer to|See \S+ for|See dump|To see the full|Re-run Maven|For more information|(?:-> )?\[Help \d|COMPILATION ERROR|After correcting| {2}mvn <|Failed to execute goal .*(?:There are test failures\.|Compilation failure:?.*)$))/,
  read(log) {
    const head =
      /^(?:\[ERROR\] )?(?!Tests run)(\S.*?)(?: --)? +Time elapsed.*<<< (?:FAILURE|ERROR)!$/;
    const ends = (line: string, _: unknown, index: number) =>
      LEVEL.test(line) || (line === '' && isFrame(log.line(index - 1)));
    const findings = log
      .takeBlocks(head, ends)
      .map(({ head: [, name = ''], at, body }) => ({ name, at, ...stackDetail(body) }));
    // The results repeat each failure in short.
    const results = /^\[ERROR\] (?:Failures|Errors):$|^(?:Failed tests|Tests in error):/;
    if (findings.length > 0) log.takeBlocks(results, (line) => /^\[INFO\]|Tests run: /.test(line));
    return [...findings, ...crashedIn(log)];
  },
};

/** The classes under way when the JVM died. Maven names them again in its own stack trace. */
function crashedIn(log: Unread): Finding[] {
  const lists = log.takeBlocks(
    /^\[ERROR\] Crashed tests:$/,
    (line) => !/^\[ERROR\] \S+$/.test(line),
  );
  const [{ at = 0, body = [] } = {}] = lists;
  const message = ['The forked VM crashed, or System.exit was called.'];
  return body.map((line) => ({ name: line.replace(LEVEL, '').trim(), at, message, places: [] }));
}
