import { expect, onTestFinished, test, vi } from 'vitest';
import { budget, duration } from '../../src/cli/amounts.ts';
import { AgentLoad } from '../../src/orchestration/agent-load.ts';
import { timeoutAfter } from '../../src/orchestration/jobs/timeout.ts';

test('an agent makes no more calls in any minute than its limit, and all get their turn', () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const load = new AgentLoad(Date.now);
  const agent = { id: 'a', limits: { calls_per_minute: 3, concurrency: 2 } };
  const times = [];
  const work = (taskId, left) => {
    const again = () => setTimeout(() => work(taskId, left));
    if (left === 0) return load.leave(taskId);
    if (!load.admit({ teamId: 't', taskId, priority: 'P1' }, agent, again)) return;
    times.push(Date.now());
    setTimeout(() => work(taskId, left - 1), 7000);
  };
  for (const taskId of ['a', 'b', 'c', 'd']) work(taskId, 3);
  vi.runAllTimers();

  expect(times).toHaveLength(12);
  const gaps = times.slice(3).map((time, index) => Math.round((time - times[index]) / 1000));
  expect(new Set(gaps)).toEqual(new Set([60]));
});

test('a burst passes over an agent that is full, and another of its name holds nobody up', () => {
  const load = new AgentLoad(Date.now);
  const [one, spare] = [
    { id: 'a', limits: { concurrency: 1 } },
    { id: 'b', limits: {} },
  ];
  const ticket = (taskId) => ({ teamId: 't', taskId, priority: 'P1' });
  expect(['x', 'y', 'x'].map((id) => load.pick(ticket(id), [one, spare]).id)).toEqual([
    'a',
    'b',
    'a',
  ]);
  expect(load.admit(ticket('z'), one, () => {})).toBe(false);
  expect(load.admit(ticket('w'), { id: 'a', limits: {} }, () => {})).toBe(true);
});

test("a job's time-out is twice the mean of like jobs, the newest weighing most, and a buffer", () => {
  const after = (...times) =>
    timeoutAfter(
      times.map((work_ms) => ({ work_ms })),
      500,
    );
  expect([after(), after(1000), after(4000, 1000), after(1000, 4000)]).toEqual([
    30_500, 2500, 6500, 4500,
  ]);
});

test.each([
  ['2', { usd: 2 }],
  ['$0.50', { usd: 0.5 }],
  ['5 USD', { usd: 5 }],
  ['1,000,000 tokens', { tokens: 1e6 }],
  ['1.5M tokens,40 steps', { tokens: 1.5e6, steps: 40 }],
  ['2,500k tokens', { usd: 2, tokens: 5e5 }],
  ['90s, 3', { minutes: 1.5, usd: 3 }],
])('the budget "%s" is read', (text, limits) => {
  expect(budget(text)).toEqual(limits);
});

test.each(['', '0', '-1', '30m', '200k', '1,5', 'lots', '2, 3'])(
  'the budget "%s" is refused',
  (text) => {
    expect(() => budget(text)).toThrow('such as');
  },
);

test('a deadline needs its unit', () => {
  expect([duration('30m'), duration('2 hours')]).toEqual([1_800_000, 7_200_000]);
  expect(() => duration('30')).toThrow('such as');
});
