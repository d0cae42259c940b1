import { expect, test } from 'vitest';
import { Client } from '../../src/client/client.ts';
import { EMPTY_VIEW, foldView } from '../../src/client/view.ts';
import { RateLimit } from '../../src/gateway/rate-limit.ts';
import { LIMITS } from '../../src/protocol/limits.ts';

test('the client drops repeated events, and reconnects from its cursor', async () => {
  const frames = (...numbers) =>
    numbers.map((seq) => `data: {"seq":${seq},"type":"${seq === 4 ? 'task.failed' : 'x'}"}\n\n`);
  const connections = [[...frames(1, 2), 'data: {"se'], frames(2, 3, 3, 4)];
  const cursors = [];
  const client = new Client(async ({ headers }) => ({
    status: 200,
    body: connections[cursors.push(headers['last-event-id']) - 1],
  }));

  const seen = [];
  for await (const { seq } of client.watch('a1')) seen.push(seq);
  expect([seen, cursors]).toEqual([
    [1, 2, 3, 4],
    ['0', '2'],
  ]);
});

test.each([
  ['all', ['one ', 'two'], 'one two'],
  ['the start', ['one '], 'one two'],
  ['none', [], 'one two'],
  ['only the end', ['two'], 'two\none two'],
])('a reply is shown whole when %s of it came live', (_, deltas, shown) => {
  const items = [
    ...deltas.map((text) => ({ type: 'message.delta', text })),
    { type: 'message.completed', content: [{ type: 'text', text: 'one two' }] },
  ];
  let view = EMPTY_VIEW;
  const entries = items.flatMap((item) => {
    view = foldView(view, item);
    return view.added;
  });
  expect(entries.map(({ text }) => text).join('')).toBe(shown);
});

test('a caller over the rate limit is refused for a while, and others are not', () => {
  let now = 0;
  const limit = new RateLimit(() => now);
  for (let i = 0; i < LIMITS.requestBurst; i++) limit.take('busy');
  expect(() => limit.take('busy')).toThrow('Slow down');
  expect(() => limit.take('other')).not.toThrow();
  now += 1000;
  expect(() => limit.take('busy')).not.toThrow();
});
