import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { outcomeOf } from '../../src/memory/digests/outcome.ts';
import { compareFailures as compare } from '../../src/orchestration/gate/failures.ts';
import { scratchFolder } from '../support/scratch.js';

const compareFailures = (before, after) => compare(outcomeOf(before), outcomeOf(after));
const testsRun = (output) => outcomeOf(output).testsRun;

/** How each runner reports a failure. `n` stands for whatever shifts between runs. */
const REPORTS = {
  pytest: (name, n) => `FAILED test_a.py::T::${name} - AssertionError: ${n} != 2`,
  'unittest, in Chinese': (name) => `FAIL: test_${name}_加 (test_a.计算.test_${name}_加)`,
  unittest: (name) => `FAIL: ${name} (test_a.T.${name})`,
  vitest: (name) => `\x1b[31m FAIL \x1b[0m a.test.js > sums > ${name}`,
  jest: (name) => `  ● sums › ${name}\r`,
  mocha: (name, n) => `  ${n}) sums\n       ${name}:\n\n      AssertionError: ${n} == 2`,
  go: (name, n) => `--- FAIL: ${name} (0.0${n}s)\n    a_test.go:${n}: got ${n}`,
  cargo: (name) => `test tests::${name} ... FAILED`,
  surefire: (name, n) => `[ERROR] ATest.${name} -- Time elapsed: 0.0${n} s <<< FAILURE!`,
  tsc: (name, n) => `a.ts(${n},1): error TS2304: Cannot find name '${name}'.`,
  gcc: (name, n) => `a.c:${n}:5: error: '${name}' undeclared`,
  eslint: (name, n) => `  ${n}:1  error  '${name}' is not defined  no-undef`,
  'an unknown tool': (name, n) =>
    `10:00:0${n} ${name} failed in /tmp/x${n}/a at 0x7ffe000${n} (${n}ms)`,
};

test.each(Object.entries(REPORTS))('%s: a new failure is told from an old one', (_, report) => {
  expect(
    compareFailures(report('first', 1), `${report('second', 2)}\n${report('first', 3)}`),
  ).toEqual({
    old: [expect.stringContaining('first')],
    fresh: [expect.stringContaining('second')],
  });
});

test.each(['tap', 'spec'])("Node's %s reporter is understood", (reporter) => {
  const run = (second) => {
    const cwd = scratchFolder({
      'a.cjs': `const { test } = require('node:test'), { ok } = require('node:assert');
        test('first', () => ok(false)); test('second', () => ok(${second}));`,
    });
    const args = ['--test', `--test-reporter=${reporter}`, 'a.cjs'];
    return String(spawnSync(process.execPath, args, { cwd, env: {} }).stdout);
  };
  const before = run('true');
  expect(testsRun(before)).toBe(2);
  expect(compareFailures(before, run('true'))).toEqual({ old: ['first'], fresh: [] });
  expect(compareFailures(before, run('false'))).toEqual({ old: ['first'], fresh: ['second'] });
  expect(compareFailures(before, run('((')).fresh).not.toEqual([]);
});

test('one more of the same error is fresh', () => {
  const error = `${REPORTS.tsc('a', 1)}\n`;
  expect(compareFailures(error, error + error).fresh).toHaveLength(1);
});

test('a suite that no longer loads, or dies after an old failure, has a fresh failure', () => {
  const failure = REPORTS.pytest('a', 1);
  const before = `${failure}\n1 failed, 2 passed in 0.1s`;
  expect(compareFailures(before, 'ERROR test_a.py\n1 error in 0.1s').fresh).toEqual([
    'ERROR test_a.py',
  ]);
  expect(compareFailures(before, failure).fresh).toHaveLength(1);
});

test('with no sign of a failure, the last lines are compared', () => {
  expect(compareFailures('got 1', 'got 1')).toEqual({ old: ['got 1'], fresh: [] });
  expect(compareFailures('got 1', 'got 2')).toEqual({ old: [], fresh: ['got 2'] });
});

test.each([
  ['=== 1 failed, 2 passed, 4 skipped in 0.12s ===', 3],
  ['Ran 4 tests in 0.001s\n\nFAILED (failures=1, skipped=1)', 3],
  [' Test Files  1 failed (1)\n      Tests  1 failed | 2 passed (3)', 3],
  ['Tests:       1 failed, 1 skipped, 2 passed, 4 total', 3],
  ['  2 passing (2ms)\n  1 pending\n  1 failing', 3],
  ['test result: ok. 2 passed; 0 failed\ntest result: FAILED. 0 passed; 1 failed', 3],
  ['[ERROR] Tests run: 4, Failures: 1, Errors: 0, Skipped: 1', 3],
  ['ok  \ta\t0.002s', undefined],
])('the cases that ran are counted in %j', (output, count) => {
  expect(testsRun(output)).toBe(count);
});

test('one of several suites that dies is a fresh failure, though the others have totals', () => {
  const failing = 'running 1 test\ntest a ... FAILED\ntest result: FAILED. 0 passed; 1 failed\n';
  const second = `${failing}running 2 tests\ntest b ... ok\n`;
  expect(compareFailures(`${second}test result: ok. 2 passed; 0 failed`, second)).toEqual({
    old: ['a'],
    fresh: ['The run ended before its summary.'],
  });
});
