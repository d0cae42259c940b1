import { expect, onTestFinished, test, vi } from 'vitest';
import { Models } from '../../src/models/models.ts';
import { done, read } from '../support/scripted-model.js';
import { chain, Stage, scripted } from '../support/turns.js';

const MINUTE = 60_000;
const overloaded = { status: 529, error: 'Overloaded' };
const limited = (seconds) => ({ status: 429, headers: { 'retry-after': seconds } });
const stalled = { text: 'Hm', breaks: 'stall' };
const up = () => scripted(() => read('f'));

/** A model whose `reply` the test changes as it goes. */
async function switchable(reply) {
  const model = await scripted(() => model.reply);
  return Object.assign(model, { reply });
}

test('a task backs off by 1, 2 and 4 s, and then moves to the fallback', async () => {
  const task = new Stage().task(chain(await switchable(overloaded), await up()));
  expect((await task.step()).model).toBe('b/model');
  expect(task.waits).toEqual([1, 2, 4, 0]);
  expect(task.failures[0]).toMatchObject({ failure: 'transient', duration_ms: expect.any(Number) });
});

test('the back-off and the move to the fallback survive restarts', async () => {
  const stage = new Stage();
  const task = stage.task(chain(await switchable(overloaded), await up()));
  for (let count = 0; count < 5; count++) {
    stage.models = new Models(() => stage.now);
    await task.turn();
  }
  expect([task.waits, task.events.at(-2).model]).toEqual([[1, 2, 4, 0], 'b/model']);
});

test('other tasks pass a failing model over, one probes it, and all move back', async () => {
  const stage = new Stage();
  const primary = await switchable(overloaded);
  const config = chain(primary, await up());
  const wave = async () => {
    const events = await Promise.all(Array.from({ length: 10 }, () => stage.task(config).step()));
    return events.filter(({ model }) => model === 'a/model').length;
  };
  const first = stage.task(config);
  await first.step();
  expect([await wave(), primary.requests.length]).toEqual([0, 4]);

  stage.now += 10_000;
  expect([await wave(), primary.requests.length]).toEqual([0, 5]);

  primary.reply = done;
  stage.now += MINUTE;
  const returned = [];
  for (let count = 0; count < 5; count++) returned.push(await wave());
  expect(returned).toEqual([1, 2, 4, 8, 10]);
  expect((await first.step()).model).toBe('a/model');
});

test('a task that has left a model does not flip back at its next call', async () => {
  const stage = new Stage();
  const primary = await switchable(overloaded);
  const config = chain(primary, await up());
  const task = stage.task(config);
  await task.step();
  primary.reply = done;
  stage.now += 10_000;
  expect((await stage.task(config).step()).model).toBe('a/model');
  expect((await task.step()).model).toBe('b/model');
});

test("Retry-After holds back other tasks with that key, but nobody else's", async () => {
  const stage = new Stage();
  const model = await scripted([limited(90)]);
  const config = chain(model);
  config.providers.a.api_key_env = 'KEY';
  const taskOf = (KEY) => stage.task(config, { env: { KEY } });

  const told = await taskOf('mine').turn();
  expect(Date.parse(told.retry_at) - stage.now).toBe(90_000);
  expect(await taskOf('mine').turn()).toMatchObject({
    sent: false,
    retry_at: told.retry_at,
    error: expect.stringContaining('429'),
  });
  expect((await taskOf('yours').turn()).type).toBe('model.called');
  expect(model.requests.map(({ key }) => key)).toEqual(['mine', 'yours']);
});

test("another task's short Retry-After is waited out in place", async () => {
  const stage = new Stage();
  stage.models = new Models(Date.now);
  const model = await scripted([limited(0.2)]);
  await stage.task(chain(model)).turn();
  expect((await stage.task(chain(model)).turn()).type).toBe('model.called');
  expect(model.requests[1].at - model.requests[0].at).toBeGreaterThan(195);
});

test("one task's bad request makes no other wait, even while it hangs", async () => {
  const stage = new Stage();
  const model = await scripted([...Array(4).fill(overloaded), stalled]);
  const [bad, good] = [1, 2].map(() => stage.task(chain(model)));
  for (let count = 0; count < 4; count++) await bad.turn();
  stage.now += MINUTE;
  const probe = bad.turn().catch(() => {});
  await expect.poll(() => model.requests).toHaveLength(5);
  expect((await good.turn()).type).toBe('model.called');
  bad.stop.abort();
  await probe;
});

test('a long wait for the probe goes into the log', async () => {
  const stage = new Stage();
  const model = await scripted([...Array(4).fill(overloaded), stalled]);
  const [prober, other] = [1, 2].map(() => stage.task(chain(model)));
  for (const task of [other, prober, prober, prober]) await task.turn();
  stage.now += MINUTE;
  const probe = prober.turn().catch(() => {});
  await expect.poll(() => model.requests).toHaveLength(5);

  vi.useFakeTimers({ toFake: ['setTimeout', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
  const [held] = await Promise.all([other.turn(), vi.advanceTimersByTimeAsync(10_000)]);
  expect([held.sent, held.duration_ms, other.waits]).toEqual([false, 10_000, [1, 1]]);
  prober.stop.abort();
  await probe;
});

test.each([
  [2, 'a/model', 2],
  [90, 'b/model', 0],
])('with a fallback, a Retry-After of %i s leads to %s after %i s', async (seconds, name, wait) => {
  const task = new Stage().task(chain(await scripted([limited(seconds)]), await up()));
  expect([(await task.step()).model, task.waits]).toEqual([name, [wait]]);
});

test('with every model down, a task waits and resumes soon after one is back', async () => {
  const stage = new Stage();
  const upAt = stage.now + 40 * MINUTE;
  const fallback = await scripted(() => (stage.now < upAt ? overloaded : done));
  const task = stage.task(chain(await switchable(overloaded), fallback));
  expect((await task.step()).type).toBe('model.called');
  expect(stage.now - upAt).toBeLessThanOrEqual(2 * MINUTE);
  expect(task.failures.length).toBeLessThan(60);
});

test.each([
  [undefined, 60],
  [5, 5],
])('429 for ever, with a limit of %s, asks a person after %i minutes', async (limit, minutes) => {
  const stage = new Stage();
  const began = stage.now;
  const config = { ...chain(await switchable(limited(0))), ask_after_outage_minutes: limit };
  const task = stage.task(config);
  expect((await task.step()).type).toBe('model.failed');
  expect(Math.ceil((stage.now - began) / MINUTE)).toBe(minutes);
  expect(task.failures.length).toBeLessThan(minutes + 10);
  expect(task.verdict).toBeUndefined();
});

test("a laptop's sleep does not count as waiting", async () => {
  const stage = new Stage();
  const task = stage.task(chain(await switchable(overloaded)));
  await task.turn();
  stage.now += 600 * MINUTE;
  expect((await task.turn()).retry_at).toBeDefined();
});

test('a Retry-After of hours goes to a person, whose yes sends the request', async () => {
  const task = new Stage().task(chain(await scripted([limited(7200)])));
  expect((await task.turn()).retry_at).toBeUndefined();
  task.record({ type: 'human.approval.resolved' });
  expect((await task.turn()).type).toBe('model.called');
});

test('a model that refuses for good is left at once, and not asked at each step', async () => {
  const missing = await switchable({ status: 404, error: 'No such model' });
  const task = new Stage().task(chain(missing, await up()));
  await task.step();
  await task.step();
  expect(task.failures).toMatchObject([{ model: 'a/model', failure: 'permanent' }]);
  expect([task.waits, task.conversation.replies, task.verdict]).toEqual([[0], 2, undefined]);
});

test('a task fails when all its models have refused, and names each reason', async () => {
  const refusing = [
    { status: 404, error: 'No such model' },
    { status: 400, error: 'Too long' },
  ];
  const task = new Stage().task(chain(...(await Promise.all(refusing.map(switchable)))));
  await task.step();
  expect(task.verdict).toMatch(/^a\/model: .*No such model.*\nb\/model: .*Too long/);
});

test('a fallback that refuses does not end the wait for the primary', async () => {
  const primary = await scripted(Array(6).fill(overloaded));
  const fallback = await switchable({ status: 401 });
  const task = new Stage().task(chain(primary, fallback));
  expect([(await task.step()).model, fallback.requests.length]).toEqual(['a/model', 1]);
});

test("a request over the primary's window goes straight to a fallback that it fits", async () => {
  const config = chain(await up(), await up());
  const task = new Stage().task({
    ...config,
    model_overrides: { 'a/model': { context_window: 9 } },
  });
  expect([(await task.step()).model, task.failures]).toEqual(['b/model', []]);
});

test('patience shortens the limit for one call, and time-outs are counted', async () => {
  const late = () => new Promise((resolve) => setTimeout(resolve, 200, done));
  const silent = () => new Promise(() => {});
  const task = new Stage().task(chain(await scripted([stalled, overloaded, silent, late])));
  await task.turn({ patienceMs: 50 });
  await task.turn();
  await task.turn({ patienceMs: 50 });
  expect(task.failures.map(({ failure }) => failure)).toEqual(['timeout', 'transient', 'timeout']);
  expect(task.failures[0].duration_ms).toBeGreaterThanOrEqual(45);
  expect(task.conversation.outage.timeouts).toBe(2);
  expect((await task.turn()).type).toBe('model.called');
});

test("time-outs that come of jobs' own impatience hold nobody else up", async () => {
  const stage = new Stage();
  const config = chain(await scripted(Array(4).fill(stalled)), await up());
  await Promise.all([1, 2, 3, 4].map(() => stage.task(config).turn({ patienceMs: 50 })));
  expect((await stage.task(config).turn()).model).toBe('a/model');
});

test('a cancel frees a task that waits for the probe, and a cancelled probe makes room', async () => {
  const stage = new Stage();
  const model = await scripted([...Array(4).fill(overloaded), stalled]);
  const [prober, cancelled, patient] = [1, 2, 3].map(() => stage.task(chain(model)));
  for (const task of [patient, prober, prober, prober]) await task.turn();
  stage.now += MINUTE;
  const turns = [prober, cancelled, patient].map((task) => task.turn().catch((reason) => reason));
  await expect.poll(() => model.requests).toHaveLength(5);

  cancelled.stop.abort('cancelled');
  expect(await turns[1]).toBe('cancelled');
  expect(model.requests).toHaveLength(5);
  prober.stop.abort('cancelled');
  expect((await turns[2]).type).toBe('model.called');
});
