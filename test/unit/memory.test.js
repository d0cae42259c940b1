import fc from 'fast-check';
import { expect, test } from 'vitest';
import { digest } from '../../src/memory/digest.ts';
import { layoutOf } from '../../src/memory/layout.ts';
import { scratchFolder } from '../support/scratch.js';

test('a failure is in the digest wherever it stands, in whatever noise', () => {
  const failure = fc.constantFrom(
    'not ok 7 - adds',
    'FAILED tests/test_a.py::test_adds',
    '--- FAIL: TestAdds (0.00s)',
    '  ✖ adds (1ms)',
    'src/a.ts(3,1): error TS2322: wrong',
    'TypeError: x is undefined',
  );
  const name = (i) => i.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const noise = fc.constantFrom(
    (i) => `ok ${i} - reports the ${name(i)} error`,
    (i) => `tests/test_${name(i)}.py::test_failure PASSED`,
    (i) => `[${i}] WARN retry failed, error code ${i}`,
    (i) => `compiling ${name(i)}`,
  );
  fc.assert(
    fc.property(failure, noise, fc.nat(2999), (line, noisy, at) => {
      const log = Array.from({ length: 3000 }, (_, i) =>
        i === at ? `${line}\n    the detail` : noisy(i),
      );
      const { text } = digest(log.join('\n'), 'log1');
      expect(text).toContain(`${line}\n    the detail`);
      expect(text.length).toBeLessThan(7000);
    }),
    { numRuns: 60 },
  );
});

test('failures that do not fit are counted', () => {
  const log = Array.from({ length: 1000 }, (_, i) => `not ok ${i} - case ${i}`).join('\n');
  expect(digest(log, 'log1').text).toMatch(/with 99\d more that look like failures/);
});

test('short output stays whole, less its colours and progress bars', () => {
  expect(digest('\x1b[31mred\x1b[0m\r\n10%\r100%\n', 'log1')).toEqual({
    text: 'red\n100%',
    partial: false,
  });
});

test('the layout opens small folders, counts large ones, and leaves ignored ones out', () => {
  const many = Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`data/${i}.json`, '']));
  const folder = scratchFolder({
    ...many,
    '.gitignore': 'out',
    'out/x': '',
    'src/lib/a.js': '',
    'README.md': '',
  });
  expect(layoutOf(folder)).toBe('data/{50 entries} src/{lib/{a.js}} README.md');
});
