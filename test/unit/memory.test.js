import { describe, expect, test } from 'vitest';
import { digest, readableLines } from '../../src/memory/digest.ts';
import { layoutOf } from '../../src/memory/project/layout.ts';
import { writeFiles } from '../support/files.js';
import { commitAll, git } from '../support/lab.js';
import { scratchFolder } from '../support/scratch.js';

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

test('the layout spends its room on the code, and of a long folder shows the folders', () => {
  const files = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`src/f${i}.js`, '']));
  const folder = scratchFolder({
    ...files,
    'src/api/a.js': '',
    'examples/one/a.js': '',
    'examples/b.js': '',
  });
  expect(layoutOf(folder)).toBe('examples/{2 entries} src/{api/ and 20 more}');
});

describe('a diff', () => {
  const rows = (count, word) =>
    Array.from({ length: count }, (_, i) => `throw new Error("${word} ${i} failed");\n`).join('');

  /** A repository whose last commit turns `before` into `after`. */
  function changed(before, after) {
    const folder = writeFiles(commitAll(scratchFolder(before)), after);
    git(folder, 'add', '.');
    git(folder, 'commit', '-m', 'Fix the failure\n\nIt threw an error.');
    return folder;
  }

  test.each([
    ['diff HEAD~'],
    ['diff HEAD~ -U0 --no-prefix'],
    ['show --stat -p'],
    ['log -p'],
    ['format-patch -1 --stdout'],
  ])('from git %s stays whole, with or without colours', (command) => {
    const folder = changed(
      { 'error.js': rows(200, 'old'), 'a.sql': '-- error\n', crlf: 'a\r\n' },
      { 'error.js': rows(200, 'new'), 'a.sql': '++ error', crlf: 'run();\rhidden\n', bin: '\0' },
    );
    const text = git(folder, ...command.split(' '));
    const whole = { text: text.slice(0, -1), partial: false };
    expect(digest(text, 'log1')).toEqual(whole);
    expect(digest(git(folder, '-c', 'color.ui=always', ...command.split(' ')), 'log1')).toEqual(
      whole,
    );
  });

  test('that is too long lists its files, and shows whole those that fit, generated ones last', () => {
    const folder = changed(
      { 'z b.js': rows(2, 'old') },
      {
        'huge.js': rows(2000, 'huge'),
        'package-lock.json': rows(700, 'lock'),
        'z b.js': rows(700, 'new'),
      },
    );
    const raw = git(folder, 'diff', 'HEAD~');
    const { text, partial } = digest(raw, 'log1');
    const entries = [...text.matchAll(/^(.+ \+\d+ -\d+) lines (\d+)-(\d+)( \(not shown\))?$/gm)];
    expect(entries.map(([, file, , , hidden]) => [file, !hidden])).toEqual([
      ['huge.js +2000 -0', false],
      ['z b.js +700 -2', true],
      ['package-lock.json +700 -0', false],
    ]);
    for (const [, file, first, last, hidden] of entries) {
      const own = git(folder, 'diff', 'HEAD~', '--', file.replace(/ \+.*/, ''));
      expect(
        `${readableLines(raw)
          .slice(first - 1, last)
          .join('\n')}\n`,
      ).toBe(own);
      expect(text.includes(own)).toBe(!hidden);
    }
    expect([partial, text]).toEqual([true, expect.stringContaining('read_log ref "log1"')]);
  });

  test('of very many files stays within its budget, and counts those that it cannot list', () => {
    const file = (_, i) => `--- a/${i}\n+++ b/${i}\n@@ -1 +1 @@\n-a\n+b\n`;
    const { text } = digest(Array.from({ length: 20_000 }, file).join(''), 'log1');
    expect(text).toMatch(/20,000 files.*^and [\d,]+ more/ms);
    expect(text.length).toBeLessThan(41_000);
  });

  test.each([
    ['FAIL: test_rows\n', ''],
    ['', '  1 failing\n'],
    ['commit 1a2b3c4\nFAIL: test_rows\n', ''],
  ])("in a failing test's log stays a log", (before, after) => {
    const diff = `--- expected\n+++ actual\n@@ -0,0 +1,300 @@\n${rows(300, 'x').replace(/^t/gm, '+t')}`;
    const { text } = digest(before + diff + after, 'log1');
    expect(text).toContain(before.trim() || 'mocha: 1 failed');
    expect(text).toContain('[Digest.');
  });
});
