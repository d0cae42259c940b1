import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Leases } from '../../src/workspace/leases.ts';

const NAMES = ['/p', '/p/a', '/p/ab', '/p/a/x', '/q', 'lease db'];
const covers = (a, b) => `${b}/`.startsWith(`${a}/`);
const clash = (one, two) => one.some((a) => two.some((b) => covers(a, b) || covers(b, a)));
const tick = () => new Promise(setImmediate);

test('writers that overlap go in order of arrival, and all get their turn or leave', async () => {
  const writer = fc.record({
    names: fc.subarray(NAMES, { minLength: 1, maxLength: 2 }),
    ticks: fc.nat(3),
    leaves: fc.boolean(),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(writer, { minLength: 1, maxLength: 12 }), async (writers) => {
      const leases = new Leases();
      const open = new Set(writers.keys());
      const work = async ({ names, ticks, leaves }, index) => {
        const waiting = new AbortController();
        const leave = () => waiting.abort();
        if (leaves) setImmediate(leave);
        const release = await leases
          .take(names, waiting.signal)
          .catch(() => void open.delete(index));
        if (!release) return;
        await tick();
        expect(
          [...open].filter((other) => other < index && clash(writers[other].names, names)),
        ).toEqual([]);
        for (let i = 0; i < ticks; i++) await tick();
        open.delete(index);
        release();
      };
      await Promise.all(writers.map(work));
      expect(open.size).toBe(0);
    }),
  );
});

test('writers of different files do not wait for each other', async () => {
  const leases = new Leases();
  const { signal } = new AbortController();
  expect(
    await Promise.all(['/p/a', '/p/ab'].map((name) => leases.take([name], signal))),
  ).toHaveLength(2);
});
