import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { countRequest } from '../../bench/tokens.js';
import { commitAll, never, sharedLab, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { call, done, edit, look, read, shell, write } from '../support/scripted-model.js';

const lab = sharedLab();

describe.runIf(has('namespaces'))('the solo pipeline', () => {
  const files = {
    ...testedBy('grep fixed f || { echo "FAIL: f is $(cat f)"; exit 1; }'),
    f: 'broken',
  };

  test('is done when the server has seen the tests pass, at no further model call', async () => {
    const task = await lab.run([edit('f', 'broken', 'fixed'), { text: 'Mended f.' }], { files });
    expect(task.record).toMatchObject({
      status: 'succeeded',
      percent: 100,
      summary: 'Mended f.',
      model_calls: 2,
    });
    expect(task.record.verification).toMatchObject({
      verified: true,
      snapshot: task.results[1].snapshot,
    });
    expect(task.events.map(({ seq }) => seq)).toEqual(task.events.map((_, index) => index + 1));
  });

  test('sends a failure back to the coder', async () => {
    const task = await lab.run(
      [edit('f', 'broken', 'worse'), done, edit('f', 'worse', 'fixed'), done],
      { files },
    );
    expect(task.model.requests[2].history.at(-1).text).toContain('FAIL: f is worse');
    expect(task.record.verification.verified).toBe(true);
  });

  test('believes the exit code and not the model, for a bounded number of rounds', async () => {
    const claim = { text: 'All tests pass!' };
    const task = await lab.run([edit('f', 'fixed', 'broken'), claim, claim, claim], {
      files: { ...files, f: 'fixed' },
    });
    expect(task.record).toMatchObject({
      status: 'failed',
      model_calls: 4,
      summary: expect.stringContaining('FAIL: f is broken'),
    });
  });

  test('counts tests that never end as failed', async () => {
    const files = {
      ...testedBy('while grep -q loop f; do sleep 0.1; done', { test_timeout_ms: 1000 }),
      f: 'loop',
    };
    const task = await lab.run([done, edit('f', 'loop', 'end'), done], { files });
    expect(task.model.requests[1].history.at(-1).text).toContain('timed out after 1 s');
    expect(task.record.status).toBe('succeeded');
  });

  test('runs the tests without what the agent left running', async () => {
    const helper = 'while sleep 0.05; do echo fixed > f; done & sleep 0.2';
    const files = { ...testedBy('echo broken > f; sleep 0.3; grep fixed f'), f: '' };
    const task = await lab.submit([shell(helper)], { files });
    expect((await task.answer('rejected')).reason).toContain('failed');
  });

  test('asks a person if the tests cannot be run', async () => {
    const start = () => lab.submit([done], { files: testedBy('no-such-runner') });
    const [accepted, refused] = [await start(), await start()];
    expect(await accepted.question()).toMatchObject({
      kind: 'checks',
      reason: expect.stringContaining('not found'),
    });
    expect((await accepted.call('task.get')).status).toBe('waiting_review');

    await accepted.answer('approved');
    await refused.answer('rejected');
    expect((await accepted.finished()).record).toMatchObject({
      status: 'succeeded',
      verification: { verified: false },
    });
    expect((await refused.finished()).record.status).toBe('failed');
  });

  test("started in a subfolder, works there and runs the project's tests", async () => {
    const root = commitAll(
      lab.project({ ...testedBy('grep fixed src/f'), 'src/f': 'broken', 'src/package.json': '{}' }),
    );
    const task = await lab.run([edit('f', 'broken', 'fixed'), shell('pwd')], {
      directory: join(root, 'src'),
    });
    expect(task.results[1].output).toContain(join(root, 'src'));
    expect(task.record.verification.verified).toBe(true);
    expect((await task.call('task.diff')).files).toEqual(['src/f']);
  });
});

describe('a task', () => {
  test('without tests is done but not verified', async () => {
    const task = await lab.run([write('f', 'x')]);
    expect(task.record).toMatchObject({ status: 'succeeded', verification: { verified: false } });
  });

  test('starts with a small request', async () => {
    const { model } = await lab.run([done]);
    expect(countRequest(model.requests[0].body)).toBeLessThan(1000);
    expect(model.requests[0].raw).not.toMatch(/allOf|"pattern":"/);
  });

  test('that never ends its turn is stopped', async () => {
    const task = await lab.run(({ results }) => look(results.length));
    expect(task.record).toMatchObject({ status: 'failed', model_calls: 200 });
  });

  test('that repeats itself is stopped early', async () => {
    const task = await lab.run(() => ({ calls: [...read('.').calls, ...look(0).calls] }));
    expect(task.record).toMatchObject({ status: 'failed', model_calls: 8 });
  });

  test('that is a question asks again if the model says nothing', async () => {
    const task = await lab.run([{}, { text: 'Yes.' }], { pipeline: 'ask' });
    expect(task.record.summary).toBe('Yes.');
  });

  test('fails when its folder is gone, and does not bring it back', async () => {
    const directory = lab.project();
    const userDeletes = () => {
      rmSync(directory, { recursive: true });
      return write('f', 'x');
    };
    const task = await lab.run([userDeletes], { directory });
    expect([task.record.summary, task.file('f')]).toEqual([
      `The task's folder is gone: ${directory}`,
      undefined,
    ]);
  });

  test.runIf(has('namespaces'))(
    'ends even if its folder goes while its processes run',
    async () => {
      const directory = lab.project();
      const userDeletes = () => {
        rmSync(directory, { recursive: true });
        return write('f', 'x');
      };
      const task = await lab.run([shell('sleep 600 &'), userDeletes], { directory });
      expect(task.record.status).toBe('failed');
    },
  );

  test('needs no directory', async () => {
    const task = await lab.run([write('f', 'x'), read('f')], { directory: null });
    expect(task.model.results()).toEqual(['Created f.', 'x']);
  });

  test('gets a long attachment as a digest, and can read all of it', async () => {
    const attachment = Array.from({ length: 5000 }, (_, i) =>
      i === 2000 ? 'Error: disk full' : `step ${i}`,
    ).join('\n');
    const { model } = await lab.run([call('read_log', { ref: 'input', line_range: '4000' })], {
      attachment,
    });
    expect(model.requests[0].raw).toContain('Error: disk full');
    expect(model.requests[0].raw).not.toContain('step 3999');
    expect(model.results()[0]).toContain('step 3999');
  });

  test('is made once for one idempotency key, even by racing clients', async () => {
    const directory = lab.project();
    const submit = () => lab.run([done], { directory, idempotency_key: 'once' });
    const tasks = [...(await Promise.all([submit(), submit(), submit()])), await submit()];
    expect(new Set(tasks.map(({ id }) => id)).size).toBe(1);
    expect(tasks.flatMap(({ model }) => model.requests)).toHaveLength(1);
  });

  test('that waits for a person can be cancelled, and its question goes', async () => {
    const task = await lab.submit([write('../outside', 'x')]);
    const { approval_id } = await task.question();
    await task.call('task.cancel');
    await expect(
      lab.client.call('approval.resolve', { id: approval_id, decision: 'approved' }),
    ).rejects.toThrow('No open approval');
    expect((await task.finished()).results).toMatchObject([{ status: 'cancelled' }]);
  });

  test('takes only the first of two answers', async () => {
    const task = await lab.submit([write('../answered', 'x')]);
    const { approval_id: id } = await task.question();
    const answers = await Promise.allSettled(
      ['rejected', 'approved'].map((decision) =>
        lab.client.call('approval.resolve', { id, decision }),
      ),
    );
    expect(answers.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    expect((await task.finished()).eventsOf('human.approval.resolved')).toHaveLength(1);
  });
});

describe('child tasks', () => {
  const gate = () => {
    let open;
    const opened = new Promise((resolve) => {
      open = () => resolve(done);
    });
    return { open, reply: () => opened };
  };

  test('share the trace, and the parent waits for them before its next step', async () => {
    const [parentGate, childGate] = [gate(), gate()];
    const parent = await lab.submit([parentGate.reply]);
    const child = await lab.submit([childGate.reply], { parent_id: parent.id });
    parentGate.open();
    await expect
      .poll(async () => (await parent.call('task.events')).at(-1).type)
      .toBe('step.finished');

    childGate.open();
    await Promise.all([parent.finished(), child.finished()]);
    const { trace_id, session_id } = parent.record;
    expect(child.record).toMatchObject({
      trace_id,
      session_id,
      root_id: parent.id,
      parent_id: parent.id,
    });
    expect(parent.events.slice(-4)).toMatchObject([
      { type: 'child.finished', status: 'succeeded' },
      { step: 'test' },
      {},
      { type: 'task.succeeded' },
    ]);
  });

  test("a grandchild's question is in the one inbox, and its root shows that it waits", async () => {
    const root = await lab.submit([never]);
    const child = await lab.submit([never], { parent_id: root.id });
    const grandchild = await lab.submit([write('../asked', 'x'), never], { parent_id: child.id });
    const question = await grandchild.question();

    expect(await lab.client.call('approval.list', {})).toEqual([question]);
    expect(await root.call('task.get')).toMatchObject({
      status: 'waiting_approval',
      approval: question,
    });
    expect(await lab.client.call('task.list', { status: 'waiting_approval' })).toHaveLength(3);
    await lab.client.call('approval.resolve', { id: root.id, decision: 'rejected' });

    await root.call('task.cancel');
    for (const task of [root, child, grandchild])
      expect((await task.call('task.get')).status).toBe('cancelled');
  });

  test('that ask a question are heard by whoever watches their parent', async () => {
    const parent = await lab.submit([never]);
    const watcher = lab.spawn(['watch', parent.id]);
    await expect.poll(() => watcher.stdout).toContain('code');
    await lab.submit([write('../asked', 'x')], { parent_id: parent.id });
    expect(await watcher.result).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('agency approve'),
    });
    await parent.call('task.cancel');
  });

  test('never have more than their parent, and nest only so deep', async () => {
    const root = await lab.submit([never], { role: 'reader' });
    await expect(lab.submit([], { parent_id: root.id, role: 'editor' })).rejects.toThrow('reader');

    let parent = root;
    for (let depth = 1; depth <= 4; depth++)
      parent = await lab.submit([never], { parent_id: parent.id });
    expect((await parent.call('task.get')).role).toBe('reader');
    await expect(lab.submit([], { parent_id: parent.id })).rejects.toThrow('at most 4 deep');

    await root.call('task.cancel');
    await expect(lab.submit([], { parent_id: root.id })).rejects.toThrow('has ended');
  });
});
