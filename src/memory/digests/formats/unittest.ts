import type { Format } from '../format.ts';
import { tracebackDetail } from '../frames.ts';

const RULE = /^[-=]{70}$/;

/** Python's own runner, and Django's, which is built on it. */
export const unittest: Format = {
  kind: 'unittest',
  sign: /^(?:FAIL|ERROR): [\p{L}\w]+ \([\p{L}\w.]+\)|^test\S* \([\p{L}\w.]+\) \.\.\. /u,
  total: /^Ran \d+ tests? in |^(?:OK|FAILED) \([A-Za-z ]+=\d+.*\)$/,
  routine:
    /^[-=]{70}$|^OK$|^(?=.*[.FE])[.FEsxu]+$|^(?:ok|FAIL|ERROR)$|^\s*test\S* \(\S+\)(?: \.\.\.| \(.*\))?$| \.\.\. (?:ok|FAIL|ERROR|skipped .*|expected failure)$|^(?:Creating|Destroying|Cloning|Using existing) test database|^System check identified no issues|^Found \d+ test|^(?:Operations to perform|Synchronizing apps without migrations|Running migrations):|^ {2,4}(?:Creating table|Applying \S+ OK|Synchronize unmigrated|Apply all migrations|Running deferred SQL|No migrations to)/,
  read(log) {
    const head = /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): ([\p{L}\w.]+ \([\p{L}\w.]+\).*)$/u;
    // A rule follows the title, or the first line of the test's description.
    let opened = 0;
    const ends = (line: string, _: unknown, index: number) => {
      if (head.test(log.line(index - 1))) opened = index;
      return RULE.test(line) && (index > opened + 1 || line.startsWith('='));
    };
    return log.takeBlocks(head, ends).map(({ head: [, name = ''], at, body }) => {
      const rule = body.slice(0, 2).findIndex((line) => RULE.test(line));
      return { name, at, ...tracebackDetail(body.slice(rule + 1)) };
    });
  },
};

/** SymPy's `bin/test`. */
export const sympy: Format = {
  kind: 'sympy',
  sign: /^=+ test process starts =+$/,
  total: /^=* ?tests finished: \d+ passed/,
  routine:
    /^=+ test process starts|^(?:executable|architecture|cache|ground types|numpy|random seed|hash randomization): |^test_\w+ (?:.* )?(?:ok|[FEfXsw])(?: +\[\w+\])?$|^\S+\.py\[\d+\]|^ *\[(?:OK|FAIL)\]$|^_{70,}$|^DO \*NOT\* COMMIT/,
  read: (log) =>
    log
      .takeBlocks(/^_* (\S+\.py:\w+)(?: _+)?$/, (line) => /^_{70,}$|tests finished: /.test(line))
      .map(({ head: [, name = ''], at, body }) => ({ name, at, ...tracebackDetail(body) })),
};
