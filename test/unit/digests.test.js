import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { countTokens } from '../../bench/tokens.js';
import { digest, digestLog, withinLineLimit } from '../../src/memory/digest.ts';
import { digestAside } from '../../src/memory/digests/aside.ts';
import { showingOf } from '../../src/tools/showing.ts';

/** What the real tools printed for small projects, each with a few failures. */
const FOLDER = new URL('tool-outputs/', import.meta.url);
const output = (name) => readFileSync(new URL(`${name}.txt`, FOLDER), 'utf8');
const read = (text) => digestLog(Buffer.from(text));
const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i + 1)).join('\n');
const word = (i) => i.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);

/** The first line of the digest, and one of its failures: name, words of its message, and place. */
const CASES = {
  pytest: [
    'pytest: 3 failed, 1 error, 40 passed, 1 skipped in 0.04 s',
    4,
    'test_calc.py::TestParse::test_bad',
    'JSONDecodeError',
    'calc.py:5',
  ],
  'pytest-collect': [
    'pytest: 1 error in',
    1,
    'broken_test.py',
    "No module named 'nope'",
    'broken_test.py:1',
  ],
  unittest: [
    'unittest: 2 failed, 1 error, 4 run in',
    3,
    'test_parse (ut_calc.T.test_parse)',
    'JSONDecodeError',
    '/project/calc.py:5',
  ],
  jest: [
    'jest: 3 failed, 20 passed in 0.321 s',
    4,
    './b.jest.js',
    'Cannot find module',
    'b.jest.js:1',
  ],
  mocha: [
    'mocha: 3 failed, 20 passed in 0.058 s',
    3,
    'calc add adds two numbers',
    '+   a: -1',
    'a.mocha.js:5',
  ],
  vitest: [
    'vitest: 3 failed, 1 error, 21 passed in 0.489 s',
    5,
    'Unhandled Rejection',
    'stray',
    'c.test.mjs:1',
  ],
  tap: [
    'tap: 3 failed, 1 cancelled, 20 passed in 0.322 s',
    4,
    'parses',
    'SyntaxError: Expected',
    '/project/calc.js:1',
  ],
  spec: [
    'node:test: 3 failed, 1 cancelled, 20 passed in',
    4,
    'is slow',
    'timed out',
    'a.node.js:8',
  ],
  go: [
    'go test: 3 packages failed, 1 package passed',
    6,
    'ex/d',
    'TestHang',
    '/project/d/d_test.go:3',
  ],
  'go-v': ['go test: 1 package failed', 3, 'TestTable/neg_one', 'second line', 'a_test.go:5'],
  cargo: ['cargo test: 3 failed, 1 passed in 0.06 s', 3, 'tests::adds', 'left: -1', 'src/lib.rs:4'],
  mvn: [
    'maven: 1 failed, 1 error, 3 run in 0.994 s',
    2,
    'app.CalcTest.adds',
    'expected: <3>',
    'CalcTest.java:3',
  ],
  'mvn-compile': [
    'maven: no tests ran',
    1,
    '/project/src/main/java/app/Calc.java',
    'variable c',
    '/project/src/main/java/app/Calc.java:1:71',
  ],
  tsc: ['tsc: 4 errors', 4, 'bad.ts', "types of 'x.y'", 'bad.ts:2:40'],
  'tsc-pretty': ['tsc: 4 errors', 4, 'bad.ts', "types of 'x.y'", 'bad.ts:2:40'],
  eslint: [
    'eslint: 2 errors, 1 warning',
    2,
    '/project/lint.js',
    'no-debugger',
    '/project/lint.js:2:13',
  ],
  biome: ['biome: 2 errors, 2 warnings', 2, 'lint.js', 'noDebugger', 'lint.js:2:13'],
  ruff: ['diagnostics: 2 errors', 2, 'calc.py', 'F401', 'calc.py:1:14'],
  mypy: ['diagnostics: 1 error', 1, 'calc.py', 'Incompatible types', 'calc.py:6'],
  clippy: ['diagnostics: 2 errors', 2, 'src/lib.rs', 'unneeded `return`', 'src/lib.rs:1:45'],
  gcc: ['diagnostics: 1 error, 1 warning', 1, 'a.c', 'undeclared', 'a.c:1:27'],
};

describe.each(Object.entries(CASES))(
  'the output of %s',
  (name, [heading, count, title, words, place]) => {
    test('gives its counts, and each failure with its message and its place in the project', () => {
      const { verdict, failures, text } = read(output(name));
      expect([verdict, failures.length]).toEqual(['failed', count]);
      expect(failures).toContainEqual(
        expect.objectContaining({ name: title, message: expect.stringContaining(words), place }),
      );
      for (const part of [`FAILED. ${heading}`, words, place]) expect(text).toContain(part);
      expect(text).not.toMatch(/passes 1|node_modules|\/rustc\/|org\.junit|read_log/);
      if (output(name).includes('DEBUG')) expect(text).toContain('DEBUG');
    });

    test.each([
      ['2030-01-02T03:04:05.1234567Z '],
      ['test (20)\tRun the tests\t2030-01-02T03:04:05.1234567Z '],
      ['03:04:05  '],
      ['web:test: '],
    ])('is read alike with %j before each line, and CRLF', (prefix) => {
      const stamped = output(name).trimEnd().replace(/^/gm, prefix).replaceAll('\n', '\r\n');
      expect(read(`\ufeff${stamped}`).failures).toEqual(read(output(name)).failures);
    });
  },
);

test('a log of all those tools has the failures of each', () => {
  const namesIn = (text) =>
    read(text)
      .failures.map(({ name }) => name)
      .sort();
  const all = Object.keys(CASES).map(output);
  expect(namesIn(all.join('\n'))).toEqual(all.flatMap(namesIn).sort());
});

test('no part of a failed run that shows a failure is called passed', () => {
  const files = readdirSync(FOLDER).map((file) => file.replace('.txt', ''));
  const passing = '  3 passing (5ms)\n';
  fc.assert(
    fc.property(fc.constantFrom(...files), fc.nat(40), (name, cut) => {
      const all = output(name).split('\n');
      const part = all.slice(0, Math.max(all.length - cut, all.length * 0.8 + 1)).join('\n');
      expect(read(passing + part).verdict).not.toBe('passed');
    }),
  );
});

describe('a run whose cases all pass', () => {
  const run = `> a@1.0.0 test\n> mocha\n\n  sums\n${lines(60, (i) => `    ✔ reports the error ${word(i)}`)}\n\n  60 passing (2s)\n`;

  test('is two lines, though it was short enough to show', () => {
    expect(digest(run, 'log1', { succeeded: true })).toEqual({
      text: 'PASSED. mocha: 60 passed in 2 s\n[Digest. read_log ref "log1" has all 66 lines.]',
      partial: true,
    });
  });

  test('keeps what it printed as it stands', () => {
    const prints = '{\n  a: 1,\n\n  b: [ 2 ]\n}\n';
    expect(digest(run.replace('    ✔ reports the error k', `${prints}$&`), 'log1').text).toContain(
      prints,
    );
  });

  test.each([
    ['Segmentation fault (core dumped)'],
    ['make: *** [Makefile:3: check] Error 2'],
    ['TypeError: x is undefined'],
    ['!!!!!!!! KeyboardInterrupt !!!!!!!!'],
    ['ERROR: file or directory not found: b.py'],
    ['Jest: "global" coverage threshold for lines (90%) not met: 80%'],
    ['ESLint found too many warnings (maximum: 0).'],
    ['a.ts(1,1): error TS2304: no such name'],
  ])('is not called passed beside %j', (line) => {
    for (const log of [`${line}\n${run}`, run + line]) {
      const { text } = digest(log, 'log1', { succeeded: true });
      expect(text).toMatch(/^(FAILED|NO CLEAR VERDICT)/);
      expect(text).toContain(line.slice(-12));
    }
  });

  test('has failed if its command has', () => {
    expect(digest(`${run}Coverage is too low`, 'log1', { succeeded: false }).text).toMatch(
      /^FAILED.*Coverage is too low/s,
    );
  });
});

test.each([
  [
    `${'_'.repeat(80)}\n___ a/test_b.py:test_adds ___\n  File "a/test_b.py", line 3, in test_adds\n    assert 1 == 2\nAssertionError\n\n== tests finished: 5 passed, 1 failed, in 0.32 seconds ==`,
    'FAILED. sympy: 1 failed, 5 passed in 0.32 s\n✗ a/test_b.py:test_adds\n  AssertionError\n  at a/test_b.py:3: assert 1 == 2\n',
  ],
  [
    `Failures:\n\n  1) Sum adds\n     expected: 3\n     # ./spec/a_spec.rb:4:in 'block'\n\nFinished in 0.5 seconds\n2 examples, 1 failure\n\nFailed examples:\n\nrspec ./spec/a_spec.rb:3 # Sum adds`,
    'FAILED. rspec: 1 failed, 2 run in 0.5 s\n✗ ./spec/a_spec.rb # Sum adds\n  expected: 3\n  at spec/a_spec.rb:4\n',
  ],
])('SymPy and RSpec are read too (%#)', (log, text) => {
  expect(read(log).text).toContain(text);
});

test.each([
  ['running 1 test\ntest result: ok. 1 passed; 0 failed', 'running 2 tests\ntest b ... ok'],
  ['=== test session starts ===\n=== 1 passed in 1s ===', '=== test session starts ===\nb.py F.'],
  ['  1 passing (2ms)', '  ✔ adds\n  1) parses'],
  [' RUN  v3.0.0 /a\n      Tests  1 passed (1)', ' RUN  v3.0.0 /b\n ✓ b.test.js'],
])('a suite that dies beside one that passed shows how far it came (%#)', (passed, died) => {
  for (const log of [`${passed}\n${died}`, `${died}\n${passed}`]) {
    const { verdict, text } = read(log);
    expect(verdict).toBe('unknown');
    expect(text).toContain(died);
  }
});

test('of a long message, the changed lines and the exception are kept wherever they stand', () => {
  const rows = (change) => lines(200, (i) => (i === 150 ? change : `    row ${i}`));
  const textOf = (message) => read(`not ok 1 - compares\n  Lists differ\n${message}`).text;
  const diff = textOf(rows('  - old\n  + new'));
  expect(diff).toMatch(/Lists differ.*row 149\n {2}- old\n {2}\+ new\n +row 151\n/s);
  expect(diff).not.toContain('row 20');
  expect(textOf(rows('  SyntaxError: no comma'))).toContain('SyntaxError: no comma');
});

test("pytest's failure and tear-down error of one case each keep their message, told once", () => {
  const { failures, text } = read(
    [
      '=== ERRORS ===\n___ ERROR at teardown of test_a ___\nE   OSError: busy',
      '=== FAILURES ===\n___ test_a ___\nE   assert 1 == 2\nE     the detail',
      '=== short test summary info ===\nFAILED a.py::test_a - assert 1 == 2\n  the detail',
      'ERROR a.py::test_a - OSError: busy\n=== 1 failed, 1 error in 1s ===',
    ].join('\n'),
  );
  expect(failures.map(({ message }) => message)).toEqual([
    'assert 1 == 2\n  the detail',
    'OSError: busy',
  ]);
  expect(text).not.toContain('Other output');
});

test("Rust's should-panic case is one failure, and its compiler's labels are all kept", () => {
  const run = 'running 1 test\ntest a - should panic ... FAILED\n\nfailures:\n    a\n';
  expect(read(run).failures).toMatchObject([{ name: 'a' }]);
  const error = `error[E0308]: mismatched types\n --> a.rs:1:14\n  |\n1 | fn g()->i32{ "a" }\n  |         ---  ^^^ found a string\n  |         |\n  |         due to this type`;
  expect(read(error).failures).toMatchObject([
    { message: 'E0308: mismatched types\n  found a string\n  due to this type' },
  ]);
});

test("another runner's numbered failure is not taken for Mocha's", () => {
  const log = '  1) test adds (CartTest)\n     stacktrace:\n       cart.exs:4\n\n  3 passing (5ms)';
  expect(read(log)).toMatchObject({ failures: [], verdict: 'unknown' });
});

test('the suites that Mocha names without running them are no output of the tests', () => {
  const unreached = lines(40, (i) => `  suite ${word(i)}\n    GET /${word(i)}`);
  const log = `  sums\n    1) adds\n${unreached}\n\n  0 passing (5ms)\n  1 failing\n\n  1) sums adds:\n     Error: no`;
  expect(read(log).text).toMatch(/^FAILED.*\n✗ sums adds\n {2}Error: no\n(?!.*GET)/s);
});

test("Maven's crashed JVM is a failure of the class that was under way", () => {
  const crash = '[ERROR] Crashed tests:\n[ERROR] app.BTest\n[ERROR] \tat a.B.c(B.java:1)\n';
  expect(read(`[INFO] BUILD FAILURE\n${crash}${crash}`).failures).toMatchObject([
    { name: 'app.BTest' },
  ]);
});

test('a run that stops short of its plan has failed', () => {
  const results = lines(5, (i) => `ok ${i} works`);
  expect(read(`1..5\n${results}`).text).toMatch(/^PASSED. tap: 5 run/);
  expect(read(`1..9\n${results}`).text).toMatch(/^FAILED.*9 tests were planned, and 5 ran/s);
});

test.each(['ok 200 /index.html', '12 files copied in 0.3s'])(
  '%j is not taken for a test run',
  (line) => {
    expect(read(line)).toMatchObject({ kind: 'log', text: line });
  },
);

test("a test's own banner is kept, and hides no later failure", () => {
  const { text } = read(output('pytest').replace(/^DEBUG/m, '=== my banner ===\n$&'));
  expect(text).toMatch(/=== my banner ===.*at calc.py:5/s);
});

test('a crash that ends a run shows, with the test that was under way', () => {
  expect(read(output('pytest-crash')).text).toMatch(
    /^FAILED. pytest: ended before its summary.*test_c Fatal Python error: Segm.*crash.py", line 3/s,
  );
});

test("the failures of a run inside a passing test are not the outer run's", () => {
  const log = `=== test session starts ===\n=== PASSES ===\n___ test_outer ___\n--- Captured stdout call ---\n${output('pytest')}=== 1 passed in 1.00s ===`;
  expect(read(log)).toMatchObject({ verdict: 'passed', failures: [] });
});

test('a failure is in a short digest wherever it stands, in whatever noise', () => {
  const failure = fc.constantFrom(
    'not ok 7 - adds',
    'FAILED tests/test_a.py::test_adds',
    '--- FAIL: Test_adds (0.00s)',
    '  ✖ adds (1ms)',
    'src/a.ts(3,1): error TS2322: adds wrong',
    'TypeError: adds is undefined',
    '12:00:01 ERROR adds could not be saved',
    `${'.'.repeat(5000)} fatal error in adds`,
  );
  const noise = fc.constantFrom(
    (i) => `ok ${i} - reports the ${word(i)} error`,
    (i) => `tests/test_${word(i)}.py::test_failure PASSED`,
    (i) => `[${i}] WARN retry failed, error code ${i}`,
    (i) => `served /${word(i)} in ${i} ms, error=none`,
    (i) => `compiling ${word(i)}`,
  );
  fc.assert(
    fc.property(failure, noise, fc.integer({ min: 1, max: 3000 }), (line, noisy, at) => {
      const log = lines(3000, (i) => (i === at ? `${line}\n    the detail` : noisy(i)));
      const { text } = digest(log, 'log1');
      expect(text).toMatch(/adds.*the detail/s);
      expect(countTokens(text)).toBeLessThan(700);
    }),
    { numRuns: 25 },
  );
});

test('of hundreds of failures, those alike are told once, the odd one shows, and the rest are counted', () => {
  const log = lines(
    500,
    (i) => `not ok ${i} - case ${i}\n  ${i === 400 ? 'disk full' : `refused on port ${i}`}`,
  );
  const { text, failures } = read(log);
  expect(failures).toHaveLength(500);
  expect(text).toMatch(
    /and 488 more, at lines 23-999\n✗ case 400\n {2}disk full\n {2}see line 799/,
  );

  const unlike = read(lines(500, (i) => `not ok ${i} - case\n  ${word(i)}`)).text;
  const [, more] = /… and (\d+) more, at lines \d+-999/.exec(unlike);
  expect(unlike.match(/✗/g).length + Number(more)).toBe(500);
});

describe('a CI log', () => {
  const step = (command, text) => `##[group]Run ${command}\n##[endgroup]\n${text}\n`;
  const job = (failure) =>
    step(
      './install',
      lines(300, (i) => `Error: optional ${word(i)} is missing`),
    ) +
    step(
      './build',
      `${lines(300, (i) => `made ${word(i)}`)}\n${failure}\n##[error]Process completed with exit code 2.`,
    ) +
    step(
      './tidy',
      lines(100, (i) => `removed ${word(i)}`),
    );

  test('is cut to the end of the step that failed, in one stretch', () => {
    const { kind, verdict, text } = read(job('the icons are out of date\nrun ./icons'));
    expect([kind, verdict]).toEqual(['ci', 'failed']);
    expect(text).toContain(
      'the icons are out of date\nrun ./icons\n##[error]Process completed with exit code 2.',
    );
    expect(text).not.toContain('removed');
  });

  test('quotes a failing case with its trace, rather than the frames of the build tool', () => {
    const trace = lines(8, (i) => `    at app.Cart.${word(i)}(Cart.java:${i})`);
    const failure = `app.CartTest > adds FAILED\n    java.lang.AssertionError: 3\n${trace}`;
    const frames = lines(90, (i) => `\tat org.gradle.api.${word(i)}(Task.java:${i})`);
    const others = lines(200, (i) => `app.CartTest > ${word(i)} SKIPPED`);
    const log = `# FAIL:  0\n${others}\n${failure}\n${others}\n* What went wrong:\nBUILD FAILED\n${frames}`;
    const { text } = read(job(log));
    expect(text).toContain(failure);
    expect(text).not.toContain('# FAIL:  0');
  });

  test('lists the failures that it has no room to quote', () => {
    const { text, failures } = read(job(output('pytest')));
    for (const { name, message } of failures) {
      expect(text).toContain(name.split('::').at(-1));
      expect(text).toContain(message.split('\n')[0]);
    }
    expect([failures.length, countTokens(text) <= 600]).toEqual([4, true]);
  });
});

describe('what a command shows as data', () => {
  test.each([
    ['cat a.log', 'only'],
    ['cd src && grep -rn FAIL . 2>/dev/null | sort | head', 'only'],
    ['git -C a log --oneline', 'only'],
    ['for f in *.py; do echo $f; sed -n 1,9p $f; done', 'only'],
    ["find . -name '*.js' | xargs cat", 'only'],
    ['npm test; git diff', 'also'],
    ['pytest 2>&1 | tail -50', undefined],
    ['cat > t.py <<EOF\nx\nEOF\npytest t.py', undefined],
    ['find . -name t -exec pytest {} +', undefined],
    ['git bisect run make', undefined],
    ['((', undefined],
  ])('is known in %j', (command, shows) => {
    expect(showingOf(command)).toBe(shows);
  });

  test('is whole, even if it is the log of a test run', () => {
    expect(digest(output('tap'), 'log1', { shows: 'only' })).toEqual({
      text: output('tap').trimEnd(),
      partial: false,
    });
  });

  test('stays whole beside the digest of a test run', () => {
    const file = lines(300, (i) => `const ${word(i)} = new Error('${i}');`);
    const { text } = digest(`${output('tap')}${file}`, 'log1', { shows: 'also' });
    expect(text).toMatch(/^FAILED. tap/);
    expect(text).toContain(file);
  });

  test('has its start, its end and a failure between them, if it is too long', () => {
    const line = (i) => (i === 2000 ? 'panic: no memory' : `row ${i}`);
    const { text } = digest(lines(4000, line), 'log1', { shows: 'only' });
    expect(text.startsWith(lines(500, line))).toBe(true);
    expect(text).toMatch(/cut after line \d+.*panic: no memory.*row 4000\n\[Digest/s);
  });
});

test("a script's own table is whole, or keeps its heading if it is too long", () => {
  const table = (rows) => `id  loss  error\n${lines(rows, (i) => `${i}  0.${i}  ${i % 7}`)}`;
  expect(digest(table(400), 'log1', { succeeded: true }).text).toBe(table(400));
  expect(digest(table(4000), 'log1', { succeeded: true }).text).toContain(table(300));
});

test('a long log is digested alike while the event loop goes on', async () => {
  const log = lines(20_000, (i) => (i === 9000 ? 'not ok 1 - lost' : `ok ${i} - works`));
  let turned = false;
  // Loading the thread's code would turn the loop too.
  await digestAside(log, 'log1');
  setImmediate(() => {
    turned = true;
  });
  expect(await digestAside(log, 'log1')).toEqual(digest(log, 'log1'));
  expect(turned).toBe(true);
});

test('a long text that is no log keeps its start and its end', () => {
  const line = (i) => `The rule ${word(i)} holds for all.`;
  const { text } = digest(lines(600, line), 'log1');
  expect(text.startsWith(lines(150, line))).toBe(true);
  expect(text).toContain(line(600));
});

test('short output stays whole, less its colours and progress bars', () => {
  expect(digest('\x1b[31mred\x1b[0m\r\n10%\r100%\n', 'log1')).toEqual({
    text: 'red\n100%',
    partial: false,
  });
});

test('a flood keeps the details of a failure that ends its first lines', () => {
  const log = lines(101_000, (i) => (i === 50_000 ? 'panic: lost\n  why' : 'ok'));
  expect(String(withinLineLimit(Buffer.from(log)))).toContain('panic: lost\n  why\n');
});

test('a flood keeps the failure in its middle, with the number of its line', () => {
  const log = lines(160_000, (i) => (i === 80_000 ? 'not ok 1 - lost\n  why' : 'ok 1 - no error'));
  expect(String(withinLineLimit(Buffer.from(log))).split('\n').length).toBeLessThan(101_000);
  const { failures, text } = read(log);
  expect(failures).toEqual([{ name: 'lost', message: 'why', line: 80_000 }]);
  expect(text).toContain('160,001 lines');
});
