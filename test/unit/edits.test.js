import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyEdits, inStyleOf } from '../../src/tools/editing/edits.ts';

const apply = (file, old, next, all) =>
  String(applyEdits(Buffer.from(file), [{ old, new: next, all }]));
const words = fc.array(fc.stringMatching(/^[a-z$&\\é中 ]{0,8}$/), { minLength: 1, maxLength: 4 });

test('bytes outside the match never change, whatever they are', () => {
  const bytes = fc.uint8Array({ maxLength: 60 }).map(Buffer.from);
  fc.assert(
    fc.property(bytes, bytes, words, (head, tail, [next]) => {
      const around = (middle) => Buffer.concat([head, Buffer.from(middle), tail]);
      expect(applyEdits(around('<<TARGET>>'), [{ old: '<<TARGET>>', new: next }])).toEqual(
        around(next),
      );
    }),
  );
});

test('a file saved with CRLF or a byte-order mark is edited like a clean one, and stays as saved', () => {
  fc.assert(
    fc.property(
      words,
      words,
      words,
      fc.constantFrom('\n', '\r\n'),
      fc.constantFrom('', '\ufeff'),
      (old, next, rest, eol, mark) => {
        const saved = (lines) => mark + [...lines, ...rest, ''].join(eol);
        const [from, to] = [['BEGIN', ...old, 'END'], next];
        expect(apply(saved(from), from.join('\n'), to.join('\n'))).toBe(saved(to));
        expect(String(inStyleOf(Buffer.from(saved(from)), [...to, ...rest, ''].join('\n')))).toBe(
          saved(to),
        );
      },
    ),
  );
});

test("code sent with another indentation takes on the file's, or is refused", () => {
  const depths = fc.array(fc.nat(3), { minLength: 1, maxLength: 5 });
  const unit = fc.constantFrom('\t', '    ');
  fc.assert(
    fc.property(depths, depths, unit, unit, (old, next, fileUnit, sentUnit) => {
      const code = (name, levels, indent) =>
        levels.map((level, i) => `${indent.repeat(level + 1)}${name}${i}()\n`).join('');
      const file = (body) => `start:\n${body}end\n`;
      const edited = apply(
        file(code('old', old, fileUnit)),
        code('old', old, sentUnit),
        code('new', next, sentUnit),
      );
      expect(edited).toBe(file(code('new', next, fileUnit)));
    }),
  );
});

test.each([
  ['look-alike quotes and dashes', 'say(“a – b”)\n', 'say("a - b")', 'say(1)', 'say(1)\n'],
  ['trailing spaces, keeping them on lines that stay', 'a  \nb\n', 'a\nb', 'a\nc', 'a  \nc\n'],
  [
    'a block sent without its outer indent',
    '    if a:\n        b\n',
    'if a:\n    b',
    'if a:\n    if c:\n        b',
    '    if a:\n        if c:\n            b\n',
  ],
  ['mixed line ends', 'a\r\nb\nc\r\n', 'a\nb\nc', 'x', 'x\r\n'],
  ['a deleted line', 'a\n\tb\nc\n', '  b\n', '', 'a\nc\n'],
])('matches through %s', (_, file, old, next, result) => {
  expect(apply(file, old, next)).toBe(result);
});

test('demands one match, unless told to replace all', () => {
  expect(() => apply('x\ny\nx\n', 'x', 'z')).toThrow('matches 2 places (lines 1, 3)');
  expect(() => apply('aaa', 'aa', 'b')).toThrow('matches 2 places');
  expect(apply('x\ny\nx\n', 'x', 'z', true)).toBe('z\ny\nz\n');
});

test('uses likeness only for a hint', () => {
  const file = 'function total(items) {\n  return sum(items) + tax;\n}\n';
  const old = 'function total(items) {\n  return sum(items);\n}';
  expect(() => apply(file, old, '')).toThrow(`The nearest is at line 1:\n${file.trim()}`);
  expect(() => apply('max = 1\n', 'x  = 1', 'y')).toThrow('not in the file');
});

test('does not guess at indentation that the model has flattened', () => {
  expect(() => apply('if a:\n    b\nc\n', 'if a:\nb\nc', 'if a:\nd\ne')).toThrow('The nearest is');
});

test('names the edit that failed', () => {
  const edits = [
    { old: 'a', new: 'b' },
    { old: 'a', new: 'c' },
  ];
  expect(() => applyEdits(Buffer.from('a'), edits)).toThrow('Nothing was changed: "old" of edit 2');
});

test('counts a loose match even where it could not be applied', () => {
  const file = 'def a():\n  if x:\n    log()\n  save()\ndef b():\n  log()\n  save()\n';
  expect(() => apply(file, 'log()\nsave()', 'done()')).toThrow('matches 2 places');
  expect(() => apply(file, 'log()\nsave()', 'done()', true)).toThrow('Nothing was changed');
});

test('refuses what would hold up the server', () => {
  expect(() => apply('\ufeffa', '\ufeff', '')).toThrow('byte-order mark');
  expect(() => apply(','.repeat(1e6), ',', ',\n', true)).toThrow('Use a command');
  expect(() => apply('1,2\n'.repeat(1e6), '1, 2', '')).toThrow(/not in the file\. Read/);
});
