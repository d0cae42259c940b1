import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { liftWrittenCalls } from '../../src/agents/written-calls.ts';
import { conform, extract, parseArguments } from '../../src/protocol/lenient.ts';

const Review = z.object({
  verdict: z.enum(['approve', 'needs_work']),
  findings: z
    .array(z.object({ note: z.string(), line: z.int().optional(), blocks: z.boolean().optional() }))
    .optional(),
});
const Report = z.object({ note: z.string().optional(), parts: z.array(z.unknown()).optional() });

const MARKS = ['"', "'", '\\', '\n', '\t', '{', '}', '[', ',]', '//', '/*', '```', ': ', 'None'];
const PIECES = [...MARKS, 'a', ' ', '\\d', '中', '\u2028', '</tool_call>', '{"note": "x"}'];
const awkward = fc.string({ unit: fc.constantFrom(...PIECES) });
const reviews = fc.record(
  {
    verdict: fc.constantFrom('approve', 'needs_work'),
    findings: fc.array(
      fc.record({ note: awkward, line: fc.nat(), blocks: fc.boolean() }, { noNullPrototype: true }),
      { maxLength: 3 },
    ),
  },
  { noNullPrototype: true },
);
const styles = fc.record({
  quote: fc.constantFrom('"', "'"),
  bareKeys: fc.boolean(),
  rawLines: fc.boolean(),
  gap: fc.constantFrom('', '\r\n  ', ' /* "} */ ', " // it's {\n"),
  trailing: fc.constantFrom('', ','),
});

function written(value, style) {
  const { quote, bareKeys, rawLines, gap, trailing } = style;
  if (typeof value === 'string') {
    const escaped = value.replaceAll('\\', '\\\\').replaceAll(quote, `\\${quote}`);
    const isClear = !value.includes('\\');
    return quote + (rawLines && isClear ? escaped : escaped.replaceAll('\n', '\\n')) + quote;
  }
  if (typeof value !== 'object') return String(value);
  const keyOf = (key) => (Array.isArray(value) ? '' : `${bareKeys ? key : written(key, style)}: `);
  const items = Object.entries(value).map(([key, each]) => gap + keyOf(key) + written(each, style));
  const inside = items.join(',') + (items.length > 0 ? trailing : '') + gap;
  return Array.isArray(value) ? `[${inside}]` : `{${inside}}`;
}

const cutFrom = (text, at) => text.slice(0, 1 + (at % (text.length - 1)));
const problem = (hint = '') => ({ problem: expect.stringContaining(hint) });

describe('extract', () => {
  const frames = fc.constantFrom(
    (json) => json,
    (json) => `Here's my review:\n\`\`\`json\n${json}\n\`\`\`\nThat's all {for now}.`,
    (json) => `A '{' is missing in \`if (a) { b: 1,\` and {"port": 80} is odd. ${json}`,
    (json) => `${json}\nThe config is now {"port": 80}.`,
    (json) => `<think>Perhaps {"verdict": "approve"} or {"verdict": "needs_work"}</think>${json}`,
    (json) => `{"review": ${json}}`,
    (json) => `[${json}]`,
  );

  test.each([
    'It always returns `{"verdict": "approve"}`, which is wrong.',
    '**Verdict:** needs_work. It always returns {"verdict": "approve"}',
  ])('takes no approval from %j', (text) => {
    expect(extract(Review, text)).toEqual(problem());
  });

  test('finds the answer in any frame and style, with its texts unchanged', () => {
    fc.assert(
      fc.property(reviews, styles, frames, (review, style, frame) => {
        expect(extract(Review, frame(written(review, style)))).toEqual({ value: review });
      }),
      { numRuns: 500 },
    );
  });

  test('finds an answer that is encoded twice', () => {
    fc.assert(
      fc.property(reviews, fc.constantFrom(0, 2), (review, indent) => {
        const twice = JSON.stringify(JSON.stringify(review, null, indent));
        expect(extract(Review, `Result: ${twice}`)).toEqual({ value: review });
      }),
    );
  });

  test('takes nothing from what is cut off, nor an earlier object in its place', () => {
    const earlier = fc.constantFrom('', 'So: ', '{"note": "a draft"} No: ');
    fc.assert(
      fc.property(reviews, styles, earlier, fc.nat(), ({ findings }, style, before, at) => {
        const cut = cutFrom(written({ parts: findings }, style), at);
        expect(extract(Report, before + cut)).toEqual(problem('cut off'));
      }),
      { numRuns: 1000 },
    );
  });

  test.each([
    ['{"verdict": "approve"} I mean {"verdict": "needs_work"}', 'several verdicts'],
    ['{"verdict": "needs_work", "a": "b "c" d"} It says {"verdict": "approve"}', 'several'],
    ['It says {"verdict": "approve"}, but: {"verdict": "no"}', 'verdict: '],
    ['{"verdict": "approve", "findings": [{"line": 1}]}', 'findings.0.note: '],
    ['{"verdict": "approve" "findings": []}', 'near: '],
    ['Looks good to me.', 'no JSON object. verdict: '],
    ['I say {"outcome": "approve"}', 'verdict: '],
  ])('%s is a problem that names its cause', (text, hint) => {
    expect(extract(Review, text)).toEqual(problem(hint));
  });

  test('of answers that agree, the last counts', () => {
    const text = '{"verdict": "approve"} or {"verdict": "Approve", "findings": []}';
    expect(extract(Review, text)).toEqual({ value: { verdict: 'approve', findings: [] } });
  });

  test.each(['', 'Done.', 'I wrote `f({ retries: n })`, and {"port": 80} to the config.'])(
    '%j is an empty answer, where one will do',
    (text) => expect(extract(Report.strict(), text)).toEqual({ value: {} }),
  );

  test('no inner object of a broken one is taken', () => {
    expect(extract(Report, '{"parts": [oops, {"note": "inner"}]}')).toEqual(problem('broken'));
  });
});

describe('conform', () => {
  const slips = [
    ({ verdict, ...rest }) => ({ ...rest, verdict: verdict.toUpperCase().replace('_', ' ') }),
    ({ findings, ...rest }) => ({
      ...rest,
      findings: findings.map((each) => ({
        ...each,
        line: `${each.line}`,
        blocks: `${each.blocks}`,
      })),
    }),
    (all) => (all.findings.length === 1 ? { ...all, findings: all.findings[0] } : all),
    (all) => ({ ...all, findings: JSON.stringify(all.findings) }),
    (all) => ({ result: all }),
    JSON.stringify,
  ];

  test('undoes any mix of slips, and leaves its input as it was', () => {
    fc.assert(
      fc.property(reviews, fc.subarray(slips), (review, made) => {
        const sent = made.reduce((value, slip) => slip(value), review);
        const copy = structuredClone(sent);
        expect(conform(Review, sent)).toEqual({ value: review });
        expect(sent).toEqual(copy);
      }),
      { numRuns: 300 },
    );
  });

  test('never throws', () => {
    fc.assert(
      fc.property(fc.jsonValue(), fc.jsonValue(), (verdict, findings) => {
        expect(() => [
          conform(Review, findings),
          conform(Review, { verdict, findings }),
        ]).not.toThrow();
      }),
    );
  });

  const Either = z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('one_step'), id: z.string() }),
    z.object({ kind: z.literal('none') }),
  ]);

  test.each([
    [Review, { verdict: 'needs-work', findings: null }, { verdict: 'needs_work' }],
    [Report, { report: { note: 7 } }, { note: '7' }],
    [Either, { kind: 'One step', id: 1 }, { kind: 'one_step', id: '1' }],
    [z.array(z.string()), 'a.ts', ['a.ts']],
  ])('mends what has one meaning (%#)', (schema, sent, value) => {
    expect(conform(schema, sent)).toEqual({ value });
  });

  test.each([
    [z.number(), ''],
    [z.number(), '0x10'],
    [z.string(), 1.1],
    [z.string(), true],
    [z.boolean(), 1],
    [z.enum(['a-b', 'a_b']), 'A B'],
    [z.array(z.string()), '["a", "b'],
    [Review, { verdict: 'not approve' }],
    [Review, { verdict: null }],
    [Review, { mine: { verdict: 'approve' }, theirs: { verdict: 'needs_work' } }],
  ])('guesses at nothing else (%#)', (schema, sent) => {
    expect(conform(schema, sent)).toEqual(problem());
  });
});

describe('a call', () => {
  const callsIn = (text) =>
    liftWrittenCalls([{ type: 'text', text }], ['run']).filter(({ type }) => type === 'call');

  test('keeps its text in any style, and is no object once it is cut off', () => {
    fc.assert(
      fc.property(awkward, styles, fc.nat(), (command, style, at) => {
        const text = written({ command }, style);
        expect(parseArguments(text)).toEqual({ command });
        expect(parseArguments(JSON.stringify(text))).toEqual({ command });
        expect(parseArguments(cutFrom(text, at))).toBeTypeOf('string');
      }),
      { numRuns: 500 },
    );
  });

  test('that is written as text is lifted: whole as it was, and cut off as text', () => {
    fc.assert(
      fc.property(awkward, styles, fc.nat(), (command, style, at) => {
        const text = written({ name: 'run', arguments: { command } }, style);
        for (const reply of [text, `Now:\n<tool_call>\n${text}\n</tool_call>`]) {
          expect(callsIn(reply)).toMatchObject([{ tool: 'run', input: { command } }]);
        }
        expect(callsIn(`<tool_call>${cutFrom(text, at)}`)).toMatchObject([
          { input: expect.any(String) },
        ]);
      }),
      { numRuns: 500 },
    );
  });

  test.each([
    String.raw`{"command": "grep \d f"}`,
    String.raw`{"command": "echo \'a\'"}`,
    '{"command": "a\ngrep \\bword"}',
    '{"command": "echo "a" b"}',
    '{"command": "a"}{"command": "b"}',
    '{"command": "ls "// dir\n}',
  ])('with the arguments %s is not guessed at', (text) => {
    expect(parseArguments(text)).toBe(text);
  });

  const INNER = '<tool_call>{"name": "run", "arguments": {}}</tool_call>';

  test.each([
    ['<tool_call>{"name": "run", "arguments": {"a": b}}</tool_call>', 'run'],
    ['<tool_call>\n<function=run>\n<parameter=command>ls', 'run'],
    ['<tool_call>run(command="ls")</tool_call>', 'run'],
    ['{"name": "run", "arguments": {"command": "l', 'run'],
    [`<tool_call>{"name": "run", "arguments": {"a": "x"}} y </tool_call>${INNER}"}}`, 'run'],
    ['<tool_call></tool_call>', 'unnamed'],
  ])('%j is lifted as one broken call', (text, tool) => {
    expect(callsIn(text)).toMatchObject([{ tool, input: expect.any(String) }]);
  });

  test.each([
    'Models use <tool_call> tags.',
    '{"name": "run"}',
    '{"name": "x", "arguments": {}}',
    `{"note": "It has ${INNER.replaceAll('"', "'")}"}`,
    `It says '${INNER}'.`,
    `<think>I could ${INNER}, but no.</think>Done.`,
    `I could ${INNER}\n</think>\nDone.`,
    `It is \`\`${INNER}\`\`.`,
    `Such as:\n\n    ${INNER}`,
    `~~~md\n~~~xml\n${INNER}\n~~~\n~~~`,
    `~~~js\nfence = '~~~';\n${INNER}\n~~~`,
  ])('%j is an answer', (text) => expect(callsIn(text)).toEqual([]));
});

test.each(['{', '{a:', '{"a', '[ ', '{ ', ' ', '"', '\\', '`', '/*', '{"note":1}', '<tool_call>'])(
  'half a megabyte of %j is read at once',
  (unit) => {
    const started = performance.now();
    for (const start of ['', '{"note": ', '{"verdict": "a']) {
      const text = start + unit.repeat(500_000 / unit.length);
      extract(Review, text);
      parseArguments(text);
      liftWrittenCalls([{ type: 'text', text }], []);
    }
    expect(performance.now() - started).toBeLessThan(5000);
  },
);
