import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { foldConversation, NEW_CONVERSATION } from '../../src/agents/conversation.ts';
import { foldDue, PRICE } from '../../src/agents/history/folding.ts';
import { sentOf, toPrompt } from '../../src/models/prompt.ts';
import { estimateTokens } from '../../src/models/window.ts';

const FIXED = 'You are a coder. '.repeat(100);
const signed = { vendor: { signature: 'bound to the prefix' } };

/** Plays steps to a conversation as the driver would, and keeps each request. */
function play(steps, { window, folds = true } = {}) {
  let conversation = foldConversation(NEW_CONVERSATION, {
    type: 'agent.prompted',
    text: 'RULE: Go.',
  });
  const log = (event) => {
    conversation = foldConversation(conversation, event);
  };
  const requests = [];
  for (const [at, { calls = [], note, rules, words = `Step ${at}.` }] of [...steps, {}].entries()) {
    const fold = folds && foldDue(conversation, FIXED, window);
    if (fold) log({ type: 'history.folded', ...fold });
    requests.push({ messages: conversation.messages, fold });

    const parts = calls.map(({ tool = 'run_command', input = { command: `c${at}` } }, index) => {
      return { type: 'call', id: `c${at}.${index}`, tool, input, opaque: signed };
    });
    const thought = { type: 'reasoning', text: 'Hm.', opaque: signed };
    log({
      type: 'message.completed',
      model: 'm',
      content: [thought, { type: 'text', text: words }, ...parts],
    });
    for (const [
      index,
      { size = 0, output = `${at}.${index} `.padEnd(size, 'x'), status = 'ok' },
    ] of calls.entries()) {
      const { id: call_id, tool } = parts[index];
      log({
        type: 'tool.executed',
        call_id,
        tool,
        output,
        status,
        rules: rules && index === 0 ? `RULES ${at}.` : undefined,
      });
    }
    if (note) log({ type: 'human.approval.resolved', note: `NOTE ${at}.` });
  }
  return requests;
}

const textOf = ({ messages }) => JSON.stringify(toPrompt(FIXED, messages, { name: 'm' }));
const sizeOf = ({ messages }) => estimateTokens(FIXED, messages);

/** With the longest start that a request shares with the one before it billed as cached. */
function costOf(requests) {
  return requests.reduce((sum, request, at) => {
    const before = requests[at - 1]?.messages;
    const shared = request.messages.filter((message, index) => message === before?.[index]);
    const cached = before ? estimateTokens(FIXED, shared) : 0;
    return sum + cached * PRICE.cached + (sizeOf(request) - cached) * PRICE.fresh;
  }, 0);
}

const rarely = fc.nat(9).map((roll) => roll === 0);
const someSteps = fc.array(
  fc.record({
    calls: fc.array(fc.record({ size: fc.oneof(fc.nat(2000), fc.nat(20_000)) }), {
      minLength: 1,
      maxLength: 3,
    }),
    note: rarely,
    rules: rarely,
  }),
  { minLength: 20, maxLength: 90, size: 'max' },
);
const someWindow = fc.option(fc.integer({ min: 4000, max: 60_000 }), { nil: undefined });
const check = (...parts) => fc.assert(fc.property(...parts), { numRuns: 25 });

describe('folding', () => {
  test('cuts between whole exchanges, and loses no rule or note', () => {
    check(someSteps, someWindow, (steps, window) => {
      const requests = play(steps, { window });
      for (const { messages } of requests) {
        const calls = messages.flatMap(({ content = [] }) => content.flatMap(({ id }) => id ?? []));
        expect(messages.flatMap(({ callId }) => callId ?? [])).toEqual(calls);
      }
      const said = steps.flatMap(({ note, rules }, at) => [
        rules && `RULES ${at}.`,
        note && `NOTE ${at}.`,
      ]);
      const last = textOf(requests.at(-1));
      for (const text of ['RULE: Go.', ...said.filter(Boolean)])
        expect(last.split(text)).toHaveLength(2);
    });
  });

  test('keeps each request inside the window', () => {
    check(someSteps, fc.integer({ min: 4000, max: 60_000 }), (steps, window) => {
      expect(Math.max(...play(steps, { window }).map(sizeOf))).toBeLessThan(window);
    });
  });

  test('never costs more than not folding, wherever the task ends', () => {
    check(someSteps, (steps) => {
      const [folded, plain] = [play(steps), play(steps, { folds: false })];
      for (const [at, { fold }] of folded.entries()) {
        if (fold)
          expect(costOf(folded.slice(0, at + 1))).toBeLessThanOrEqual(
            costOf(plain.slice(0, at + 1)),
          );
      }
      expect(costOf(folded)).toBeLessThanOrEqual(costOf(plain));
    });
  });

  test('is rare, and between folds each request extends the last', () => {
    const steps = Array(400).fill({ calls: [{ size: 3000 }] });
    const requests = play(steps);
    for (const [at, { messages, fold }] of requests.entries()) {
      const before = requests[at - 1]?.messages ?? [];
      if (!fold) expect(messages.slice(0, before.length)).toEqual(before);
    }
    expect(requests.filter(({ fold }) => fold).length).toBeLessThan(15);
    expect(costOf(requests)).toBeLessThan(costOf(play(steps, { folds: false })) / 3);
  });

  test('keeps the last five exchanges word for word, without what was signed', () => {
    const request = play(Array(200).fill({ calls: [{ size: 3000 }] })).find(({ fold }) => fold);
    expect(
      request.messages.filter(({ role }) => role === 'tool').map(({ output }) => output.length),
    ).toEqual(Array(5).fill(3000));
    expect(textOf(request)).not.toMatch(/signature|reasoning/);
  });

  test('keeps edits and refusals longest, and of a command only its last result', () => {
    const tests = (output) => ({ calls: [{ input: { command: 'npm test' }, output }] });
    const filler = (count) => Array(count).fill({ calls: [{ size: 3000 }] });
    const steps = [
      { calls: [{ tool: 'edit_file', input: { path: 'src/date.js', edits: ['SECRET SAUCE'] } }] },
      { calls: [{ tool: 'edit_file', input: { path: 'src/date.js' }, status: 'error' }] },
      {
        calls: [
          {
            input: { command: 'git push' },
            status: 'refused',
            output: 'The user rejected this call: not today',
          },
        ],
      },
      ...filler(300),
      tests('2 failed\n[exit 1]'),
      tests('9 passed\n[exit 0]'),
      {
        calls: [
          {
            input: { command: 'make' },
            status: 'error',
            output: 'one\nFAIL two\n[changed: a.o]\n[exit 2]',
          },
        ],
      },
      ...filler(12),
    ];
    const [{ text }] = play(steps, { window: 12_000 }).at(-1).messages;
    expect(text).toContain(
      '- You changed src/date.js\n- run_command git push → The user rejected this call: not today',
    );
    expect(text).toContain('run_command npm test → [exit 0] 9 passed');
    expect(text).toContain('make → [exit 2] FAIL two\n- You changed a.o');
    expect(text).not.toMatch(/2 failed|SECRET SAUCE/);
  });

  test('cuts a result that alone is too long for the window, and keeps its end', () => {
    const output = `${'line\n'.repeat(9000)}[exit 1]`;
    const request = play([{ calls: [{ output }] }], { window: 4096 }).at(-1);
    expect(request.messages.at(-1).output).toMatch(
      /^line\n.*Cut to fit your context.*\[exit 1\]$/s,
    );
    expect(sizeOf(request)).toBeLessThan(4096);
  });
});

describe('a result that repeats', () => {
  const log = (time) =>
    `${Array.from({ length: 40 }, (_, i) => `case ${i} is slow`).join('\n')}\ntook ${time} ms`;
  const run = (command, output) => ({ calls: [{ input: { command }, output }] });
  const sent = (steps, options) =>
    play(steps, options)
      .at(-1)
      .messages.filter(({ role }) => role === 'tool')
      .map(sentOf);

  test('is sent once', () => {
    expect(sent([run('a', log(1)), run('b', log(1))])).toEqual([
      log(1),
      '[The same as the last whole result of: run_command a]',
    ]);
  });

  test('keeps the lines that differ, since a time may be what is asked for', () => {
    expect(sent([run('a', log(90)), run('a', log(12))])[1]).toBe(
      '[The same as its last whole result, except:]\n- took 90 ms\n+ took 12 ms',
    );
  });

  test('is sent whole if the lines that differ do not say what they are about', () => {
    const modules = (bad) =>
      Array.from({ length: 40 }, (_, i) => `module ${i}\n  ${i === bad ? 'FAILED' : 'ok'}`).join(
        '\n',
      );
    expect(sent([run('a', modules()), run('a', modules(17))])[1]).toBe(modules(17));
  });

  test('is sent again once another result of that call has come between', () => {
    const other = 'else\n'.repeat(100);
    expect(sent([run('a', log(1)), run('a', other), run('a', log(1))])).toEqual([
      log(1),
      other,
      log(1),
    ]);
  });

  test('is sent whole once the first is folded away', () => {
    const steps = [
      run('a', log(1)),
      run('b', 'b'.repeat(9000)),
      run('a', log(1)),
      run('c', 'c'.repeat(3000)),
    ];
    expect(sent(steps)[2]).toMatch(/^\[The same/);
    expect(sent(steps, { window: 4500 })).toEqual([log(1), 'c'.repeat(3000)]);
  });
});
