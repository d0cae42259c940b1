import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { EmbeddedQueue } from '../../src/orchestration/queue.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const job = (taskId, priority = 'P1', urgent) => ({ teamId: 't', taskId, priority, urgent });

/** Each job takes a second. */
function queueOf(concurrency) {
  const started = [];
  const work = ({ taskId }) => {
    started.push(taskId);
    return new Promise((resolve) => setTimeout(resolve, 1000));
  };
  return { started, queue: new EmbeddedQueue(work, concurrency, () => {}) };
}

test('higher priority goes first, and pre-empts nothing', async () => {
  const { queue, started } = queueOf(1);
  for (const each of [job('running', 'P2'), job('low', 'P2'), job('normal'), job('high', 'P0')])
    queue.enqueue(each);
  await vi.runAllTimersAsync();
  expect(started).toEqual(['running', 'high', 'normal', 'low']);
});

test('low priority does not starve', async () => {
  const { queue, started } = queueOf(1);
  queue.enqueue(job('first'));
  queue.enqueue(job('low', 'P2'));
  for (let second = 0; second < 1000; second++) {
    queue.enqueue(job(`high ${second}`, 'P0'));
    await vi.advanceTimersByTimeAsync(1000);
  }
  expect(started.indexOf('low')).toBeGreaterThan(800);
});

test('a task has one worker at a time, and is looked at again if it was woken meanwhile', async () => {
  const { queue, started } = queueOf(5);
  for (let i = 0; i < 3; i++) queue.enqueue(job('a'));
  expect(started).toEqual(['a']);
  await vi.runAllTimersAsync();
  expect(started).toEqual(['a', 'a']);
});

test('an urgent job does not wait for a free worker, nor for its own delay', async () => {
  const { queue, started } = queueOf(1);
  queue.enqueue(job('busy'));
  queue.enqueue(job('asleep'), 60_000);
  queue.enqueue(job('asleep', 'P2', true));
  expect(started).toEqual(['busy', 'asleep']);
  await vi.runAllTimersAsync();
  expect(started).toHaveLength(2);
});

test('a job whose worker fails is reported and tried again', async () => {
  const work = vi.fn().mockRejectedValueOnce(new Error('disk full'));
  const report = vi.fn();
  new EmbeddedQueue(work, 1, report).enqueue(job('a'));
  await vi.runAllTimersAsync();
  expect([work.mock.calls.length, report.mock.calls]).toEqual([2, [[new Error('disk full')]]]);
});
