import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { EmbeddedQueue } from '../../src/orchestration/queue.ts';
import { rankOf, WaitingLine } from '../../src/orchestration/waiting-line.ts';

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

test('a task that has slept goes before those that were created after it', async () => {
  const { queue, started } = queueOf(1);
  queue.enqueue({ ...job('old'), since: Date.now() - 1 }, 500);
  for (const taskId of ['busy', 'new']) queue.enqueue(job(taskId));
  await vi.runAllTimersAsync();
  expect(started).toEqual(['busy', 'old', 'new']);
});

test('only tasks that lack a worker count as waiting', () => {
  const { queue } = queueOf(1);
  for (const taskId of ['a', 'a', 'b', 'b', 'c']) queue.enqueue(job(taskId));
  queue.enqueue(job('asleep'), 1000);
  expect([queue.running, queue.waiting]).toEqual([1, 2]);
});

test('an alarm rings once, 30 days ahead, whatever else is enqueued and with no worker free', async () => {
  const { queue, started } = queueOf(1);
  const at = Date.now() + 30 * 86_400_000;
  queue.enqueueBy(job('a'), at);
  queue.enqueue(job('a'));
  await vi.advanceTimersByTimeAsync(1000);
  vi.advanceTimersByTime(at - Date.now() - 1);
  queue.enqueue(job('busy'));
  expect(started).toEqual(['a', 'busy']);
  vi.advanceTimersByTime(1);
  expect(started).toEqual(['a', 'busy', 'a']);
  await vi.runAllTimersAsync();
  expect(started).toHaveLength(3);
});

test('an alarm replaces the earlier one, and can be cleared', async () => {
  const { queue, started } = queueOf(5);
  for (const taskId of ['moved', 'cleared']) queue.enqueueBy(job(taskId), Date.now() + 100);
  queue.enqueueBy(job('moved'), Date.now() + 200);
  queue.forget('cleared');
  vi.advanceTimersByTime(199);
  expect(started).toEqual([]);
  await vi.runAllTimersAsync();
  expect(started).toEqual(['moved']);
});

test('an alarm that fell due while the machine slept rings within a minute', () => {
  const { queue, started } = queueOf(1);
  queue.enqueueBy(job('a'), Date.now() + 3_600_000);
  vi.setSystemTime(Date.now() + 7_200_000);
  vi.advanceTimersByTime(60_000);
  expect(started).toEqual(['a']);
});

test('a stopped queue waits for its workers, starts no more, and leaves no timer', async () => {
  const { queue, started } = queueOf(1);
  for (const taskId of ['a', 'b']) queue.enqueue(job(taskId));
  queue.enqueue(job('asleep'), 60_000);
  queue.enqueueBy(job('a'), Date.now() + 60_000);
  const stopped = vi.fn();
  queue.stop().then(stopped);
  await vi.advanceTimersByTimeAsync(999);
  expect(stopped).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect([started, stopped.mock.calls.length, vi.getTimerCount()]).toEqual([['a'], 1, 0]);
});

test('50,000 waiting tasks are served by age, in no quadratic time', {
  timeout: 5000,
}, async () => {
  const ages = Array.from({ length: 50_000 }, (_, i) => i);
  const served = [];
  const queue = new EmbeddedQueue(async ({ since }) => served.push(since), 1, vi.fn());
  for (const since of [-1, ...ages.toReversed()]) queue.enqueue({ ...job(`${since}`), since });
  await vi.runAllTimersAsync();
  expect(served).toEqual([-1, ...ages]);
});

test('a waiting line serves as a sorted list would', () => {
  const taskId = fc.constantFrom(...'abcdefgh');
  const waiter = fc.record({
    taskId,
    priority: fc.constantFrom('P0', 'P1', 'P2'),
    since: fc.constantFrom(0, 1, 300_000, 900_000),
    urgent: fc.constantFrom(false, false, false, true),
  });
  const move = fc.oneof(waiter, waiter, taskId, fc.constant(undefined));
  fc.assert(
    fc.property(fc.array(move, { size: 'medium' }), (moves) => {
      const line = new WaitingLine();
      let list = [];
      const placeOf = (id) => list.find((each) => each.taskId === id);
      const without = (gone) => list.filter((each) => each !== gone);
      for (const move of moves) {
        if (typeof move === 'object') {
          line.add(move);
          const old = placeOf(move.taskId);
          if (!old || rankOf(move) < rankOf(old)) list = [...without(old), move];
          list.sort((a, b) => rankOf(a) - rankOf(b));
        } else {
          const gone = move ? placeOf(move) : list[0];
          expect(move ? line.remove(move) : line.take()).toBe(gone);
          list = without(gone);
        }
        expect(line.size).toBe(list.length);
      }
    }),
  );
});
