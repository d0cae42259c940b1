import fc from 'fast-check';
import { expect, test } from 'vitest';
import { rebaseContent } from '../../src/protocol/merge.ts';

const file = (text, mode = '100644') => ({ mode, bytes: Buffer.from(text, 'latin1') });

function merge(base, ours, theirs) {
  try {
    return rebaseContent(file(ours), { before: file(base), after: file(theirs) }).bytes.toString(
      'latin1',
    );
  } catch {
    return 'conflict';
  }
}

test.each([
  ['neighbouring lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n'],
  ['the same change twice', 'a\nb\nc\n', 'A\nb\nC\n', 'A\nb\nc\n', 'A\nb\nC\n'],
  ['the same change beside another', 'a\nb\n', 'A\nB\n', 'a\nB\n', 'A\nB\n'],
  [
    'a line added after a block with blank lines',
    'if new\n\nextra\n\nset new\n\nend\n',
    'if new\n\nextra\n\nset new\nmine\n\nend\n',
    'if old\n\nset old\n\nend\n',
    'if old\n\nset old\nmine\n\nend\n',
  ],
  ['line ends that were converted', 'a\nb\n', 'A\r\nb\r\n', 'a\nB\n', 'A\r\nB\r\n'],
  ['bytes that are not UTF-8', '\xff\nb\n\xe9', '\xff\nB\n\xe9', '\xfe\nb\n\xe9', '\xfe\nB\n\xe9'],
  ['one line changed in two ways', 'a\n', 'b\n', 'c\n', 'conflict'],
  ['two insertions at one place', 'a\n', 'a\nb\n', 'a\nc\n', 'conflict'],
  ['an insertion within a deletion', 'a\nb\nc\n', 'a\nx\nb\nc\n', 'c\n', 'conflict'],
  ['a line after one that has lost its end', 'a\n', 'a\nb\n', 'A', 'conflict'],
  ['binary content', '\0\nb\nc\n', '\0\nB\nc\n', '\0\nb\nC\n', 'conflict'],
])('a merge of %s', (_, base, ours, theirs, merged) => {
  expect(merge(base, ours, theirs)).toBe(merged);
});

test('a merge keeps a mode that only one side has changed', () => {
  const change = { before: file('a'), after: file('b') };
  expect(rebaseContent(file('a', '100755'), change).mode).toBe('100755');
  expect(rebaseContent(file('a'), { ...change, after: file('b', '100600') }).mode).toBe('100600');
});

const edits = fc.array(fc.constantFrom('keep', 'keep', 'keep', 'drop', 'change', 'insert'), {
  minLength: 8,
  maxLength: 8,
});
const edited = (who, kinds) =>
  kinds
    .map(
      (kind, i) =>
        ({ keep: `${i}\n`, drop: '', change: `${who}${i}\n`, insert: `${i}\n${who}${i}\n` })[kind],
    )
    .join('');
const BASE = edited('', Array(8).fill('keep'));

test('a merge has every line that either side added, and none that either removed', () => {
  let merged = 0;
  fc.assert(
    fc.property(edits, edits, (first, second) => {
      const [ours, theirs] = [edited('ours', first), edited('theirs', second)];
      const result = merge(BASE, ours, theirs);
      expect(merge(BASE, theirs, ours)).toBe(result);
      if (result === 'conflict') return;
      merged++;
      const [a, b] = [ours.split('\n'), theirs.split('\n')];
      const wanted = [
        ...a.filter((line) => /ours/.test(line) || b.includes(line)),
        ...b.filter((line) => /theirs/.test(line)),
      ];
      expect(result.split('\n').sort()).toEqual(wanted.sort());
    }),
    { numRuns: 500 },
  );
  expect(merged).toBeGreaterThan(50);
});
