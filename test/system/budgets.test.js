import { describe, expect, test } from 'vitest';
import { freshLab, never, providerOf, sharedLab, sleeper } from '../support/lab.js';
import { has } from '../support/needs.js';
import { done, look, shell } from '../support/scripted-model.js';
import { plans, requestsOf, separateSteps, signal, team, turnOf } from '../support/team.js';

const lab = sharedLab();
const endless = (request) => look(turnOf(request));

async function labWith(config, script) {
  const own = freshLab();
  const model = await own.model(script);
  // Each call costs 100 tokens in and 10 out, so a cent.
  const models = { default: { primary: 'lab/model', price: { input: 100, output: 0 } } };
  own.configure({ providers: { lab: providerOf(model) }, models, ...config });
  await own.startServer();
  return {
    own,
    model,
    run: (...args) => own.agency(['run', 'Go.', ...args], { cwd: own.project() }),
  };
}

describe("a task's budget", () => {
  test.each([
    ['0.025', 3, '$0.025'],
    ['0.4k tokens', 4, '400 tokens'],
    ['$9, 2 steps', 2, '2 model calls'],
  ])('of %s stops it after %i calls', async (budget, calls, limit) => {
    const { model, run } = await labWith({}, endless);
    expect(await run('--budget', budget)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(`budget of ${limit} is spent`),
    });
    expect(model.requests).toHaveLength(calls);
  });

  test('counts replies that the model gave up on', async () => {
    const reply = { text: 'x', finish: 'insufficient_system_resource', usage: { input: 1000 } };
    const { record } = await lab.run(() => reply, { budget: { tokens: 1500 } });
    expect(record).toMatchObject({ failure: 'budget', usage: { input_tokens: 2000 } });
  });

  test('in dollars is refused if a price is unknown', async () => {
    await expect(lab.submit([], { budget: { usd: 1 } })).rejects.toThrow(
      'price of lab/model is unknown',
    );
  });

  test('holds for all of its jobs together, and a retry gets a new one', async () => {
    const parts = { planner: plans(...separateSteps(5)), coder: endless };
    const task = await lab.run(team(parts), { pipeline: 'change', budget: { steps: 30 } });
    expect(task.record).toMatchObject({
      status: 'failed',
      failure: 'budget',
      model_calls: task.model.requests.length,
    });
    // Each of the other jobs may have had one call under way.
    expect(task.record.model_calls - 30).toBeOneOf([0, 1, 2, 3, 4]);
    expect((await (await task.retry(team({}))).finished()).record.status).toBe('succeeded');
  });

  test('in time ends a call that is under way', async () => {
    const task = await lab.run([never], { budget: { minutes: 0.01 } });
    expect(task.record.failure).toBe('budget');
  });

  test.runIf(has('namespaces'))('in time does not run while a person is asked', async () => {
    const task = await lab.submit([shell('true')], { role: 'editor', budget: { minutes: 0.05 } });
    await task.question();
    await new Promise((resolve) => setTimeout(resolve, 3100));
    await task.answer('approved');
    expect((await task.finished()).record.status).toBe('succeeded');
  });
});

test.each(['user', 'team'])("a %s's budget holds across tasks and restarts", async (scope) => {
  const { own, model, run } = await labWith({ budgets: { [scope]: { usd: 0.015 } } }, []);
  expect([(await run()).code, (await run()).code]).toEqual([0, 0]);
  await own.killServer();
  expect(await run()).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(`budgets.${scope}.usd`),
  });
  expect(model.requests).toHaveLength(2);
});

describe('a deadline', () => {
  test.runIf(has('namespaces'))('stops a command', async () => {
    const { command, count } = sleeper();
    const task = await lab.run([shell(command)], { deadline_ms: 1500 });
    expect([task.record.failure, task.results.length, count()]).toEqual(['timeout', 1, 0]);
  });

  test('ends a wait for a person, even after a restart', async () => {
    const own = await freshLab().startServer();
    const task = await own.submit([shell('true')], { role: 'editor', deadline_ms: 4000 });
    await task.question();
    await own.killServer();
    await own.startServer();
    expect((await task.finished()).record.summary).toContain('missed its deadline');
  });

  test('ends a task that is still queued, and work that has expired never runs', async () => {
    const release = signal();
    const config = {
      server: { max_running_tasks: 1 },
      scheduler: { start_within_hours: 1 / 3600 },
    };
    const { own } = await labWith(config, []);
    await own.submit([() => release.then(() => done)]);
    const [stale, due] = [await own.submit([]), await own.submit([], { deadline_ms: 1200 })];
    expect((await due.finished()).record.failure).toBe('timeout');
    release.send();
    expect((await stale.finished()).record.summary).toContain('expired in the queue');
    expect([...stale.model.requests, ...due.model.requests]).toEqual([]);
  });
});

describe("an agent's limit", () => {
  test('makes its tasks wait by priority, without keeping other agents from the workers', async () => {
    const config = { agents: { coder: { concurrency: 1 } }, server: { max_running_tasks: 2 } };
    const { own } = await labWith(config, []);
    const [release, order] = [signal(), []];
    const first = await own.submit([() => release.then(() => done)]);
    const waiting = [];
    for (const priority of ['P2', 'P1', 'P0']) {
      waiting.push(await own.submit([() => order.push(priority) && done], { priority }));
    }
    expect((await own.run([], { pipeline: 'ask' })).record.status).toBe('succeeded');
    expect(order).toEqual([]);

    await waiting[1].call('task.cancel');
    release.send();
    await Promise.all([first, ...waiting].map((task) => task.finished()));
    expect([order, waiting[0].eventsOf('agent.waiting').length]).toEqual([['P0', 'P2'], 1]);
  });

  test('has it passed over while it is full', async () => {
    const branch = { agent: ['busy', 'spare'] };
    const steps = {
      work: { parallel: { a: branch, b: branch, c: branch }, next: { done: 'succeed' } },
    };
    const files = {
      '.agency/agents/busy.yaml': 'id: busy\nsummary: busy\nlimits: { concurrency: 1 }',
      '.agency/agents/spare.yaml': 'id: spare\nsummary: spare',
      '.agency/pipelines/own.yaml': JSON.stringify({ id: 'own', summary: 's', steps }),
    };
    const { model } = await lab.run(team({}), { pipeline: 'own', files });
    expect(['busy', 'spare'].map((agent) => requestsOf(model, agent).length)).toEqual([1, 2]);
  });
});
