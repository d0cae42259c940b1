import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/files.js';
import { CHECKOUT, freshLab, sharedLab, sleeper, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { done, write } from '../support/scripted-model.js';
import {
  agentOf,
  approves,
  defining,
  objects,
  pathOf,
  promptsOf,
  says,
  team,
} from '../support/team.js';

const lab = sharedLab();
const submit = (steps, script, files) =>
  lab.submit(script, { pipeline: 'own', files: defining(steps, files) });
const run = async (...args) => (await submit(...args)).finished();

describe("the guide's example", () => {
  const guide = readFileSync(join(CHECKOUT, 'docs/pipelines.md'), 'utf8');
  const examples = [...guide.matchAll(/```yaml\n# (\.agency\S+)\n(.*?)```/gs)];
  const savings = {
    'as it stands': (name, text) => [name, text],
    'from a Windows editor': (name, text) => [
      name.replace(/\w+\.yaml/, (file) => file.toUpperCase().replace('YAML', 'YML')),
      `\ufeff# 注释\n\n${text}`.replaceAll('\n', '\r\n'),
    ],
  };

  test.each(Object.entries(savings))('runs from its two files, saved %s', async (_, save) => {
    const own = freshLab();
    const verdicts = [{ verdict: 'unsafe', reasons: ['It drops a table.'] }, { verdict: 'safe' }];
    await own.useModel((request) =>
      agentOf(request) === 'coder'
        ? team({ coder: [write('migrations/1.sql', '')] })(request)
        : says(verdicts.shift()),
    );
    const cwd = own.project(Object.fromEntries(examples.map(([, name, text]) => save(name, text))));
    const { code, events } = await own.agency(['run', '--json', '--pipeline', 'migration', 'Go.'], {
      cwd,
    });
    expect([examples.length, code]).toEqual([2, 3]);
    expect(
      events.flatMap(({ outcome }) => outcome ?? []).filter((each) => /safe/.test(each)),
    ).toEqual(['unsafe', 'safe']);
    await own.agency(['approve', events[0].task_id]);
    expect(await own.agency(['watch', events[0].task_id])).toMatchObject({ code: 0 });
  });
});

test('a broken pipeline is refused with its file and line, and hinders no other', async () => {
  const own = freshLab();
  await own.useModel([]);
  const text = 'id: own\nsummary: s\nsteps:\n  a:\n    agent: coder\n    next:\n      done: b\n';
  const cwd = own.project({ '.agency/pipelines/own.yaml': text });
  const problem = expect.stringContaining(
    `${cwd}/.agency/pipelines/own.yaml:7: steps.a.next.done: there is no step "b"`,
  );
  expect(await own.agency(['run', '--pipeline', 'own', 'Go.'], { cwd })).toMatchObject({
    code: 2,
    stderr: problem,
  });
  expect(await own.agency(['pipelines'], { cwd })).toMatchObject({ code: 2, stdout: problem });
  expect(await own.agency(['doctor'], { cwd })).toMatchObject({ code: 1, stdout: problem });
  expect(await own.agency(['run', 'Go.'], { cwd })).toMatchObject({ code: 0 });
});

test("a project's file takes the place of a built-in one, but gets no greater role", async () => {
  const steps = { work: { agent: 'coder', next: { done: 'succeed' } } };
  const files = {
    '.agency/pipelines/ask.yaml': JSON.stringify({ id: 'ask', summary: 's', steps }),
  };
  const task = await lab.run([write('f', 'x')], { pipeline: 'ask', files });
  expect([task.record.steps, task.record.role, task.file('f')]).toEqual([
    ['work'],
    'reader',
    undefined,
  ]);
});

test("the user's own agents serve in every project", async () => {
  writeFiles(lab.state, { 'agents/mine.yaml': 'id: mine\nsummary: Mine.' });
  const task = await lab.run([done], { pipeline: 'auto', agent: 'mine' });
  expect([agentOf(task.model.requests[0]), task.record.role]).toEqual(['Mine.', 'reader']);
});

test("a gate shows its inputs, and a no goes where the pipeline says, with the person's note", async () => {
  const steps = {
    draft: { agent: 'coder', max_rounds: 2, next: { done: 'look' } },
    look: { ask: 'Good?', next: { approved: 'succeed', rejected: 'draft' } },
  };
  const task = await submit(steps, [{ text: 'A draft.' }]);
  expect(await task.question()).toMatchObject({ title: 'Good?', reason: 'draft:\nA draft.' });
  await task.answer('rejected', 'Shorter.');
  await expect.poll(() => task.model.requests).toHaveLength(2);
  expect(promptsOf(task.model.requests[1])[1]).toContain('Shorter.');
  await task.answer('approved');
  expect((await task.finished()).record.status).toBe('succeeded');
});

test('parallel branches join with the worst of their verdicts', async () => {
  const steps = {
    panel: {
      parallel: {
        speed: { agent: 'reviewer', prompt: 'SPEED' },
        safety: { agent: 'reviewer', prompt: 'SAFETY' },
      },
      next: { approve: 'succeed', request_changes: 'mend' },
    },
    mend: { agent: 'coder', next: { done: 'succeed' } },
  };
  const reviewer = ({ raw }) => (raw.includes('SPEED') ? objects('f', 'Slow.') : approves);
  const task = await run(steps, team({ reviewer }));
  expect(pathOf(task)).toEqual(['panel request_changes', 'mend done']);
  expect((await task.call('task.receipt')).review.split(/\n(?!-)/).sort()).toEqual([
    'safety: Approved.',
    'speed: Changes are requested:\n- f:1: Slow.',
  ]);
  expect((await task.agency('watch')).stdout).toContain(
    'speed: Changes are requested:\n- f:1: Slow.',
  );
  expect(promptsOf(task.model.requests[2])[0]).toMatch(/speed: Changes.*Slow.*safety: Approved/s);
});

test("a branch's verdict may have any name", async () => {
  const output = { type: 'object', properties: { verdict: { enum: ['approved', 'rejected'] } } };
  const steps = {
    look: { parallel: { a: { agent: 'judge' } }, next: { approved: 'fail', rejected: 'succeed' } },
  };
  const files = {
    '.agency/agents/judge.yaml': JSON.stringify({ id: 'judge', summary: 's', output }),
  };
  const task = await run(steps, [says({ verdict: 'rejected' })], files);
  expect(task.record).toMatchObject({ status: 'succeeded', summary: 'a: verdict: rejected' });
});

test('an agent that works in two steps is told each time which it is in', async () => {
  const steps = {
    draft: {
      agent: 'coder',
      prompt: 'Draft.',
      max_rounds: 2,
      next: { done: 'cut', exhausted: 'succeed' },
    },
    cut: { agent: 'coder', prompt: 'Cut.', next: { done: 'draft' } },
  };
  expect(promptsOf((await run(steps, [])).model.requests.at(-1)).slice(1)).toEqual([
    'Cut.',
    'Draft.',
    'Cut.',
  ]);
});

test('--agent can be one with verdicts, in the place of one that is second in a list', async () => {
  const files = defining({ work: { agent: ['answerer', 'coder'], next: { done: 'succeed' } } });
  const task = await lab.run([approves], { pipeline: 'own', agent: 'reviewer', files });
  expect(pathOf(task)).toEqual(['work approve']);
});

test('a secret in a note is masked, and one in a pipeline is refused', async () => {
  const token = `ghp_${'a1B2c3D4e5'.repeat(3)}abcdef`;
  const work = { agent: 'coder', next: { done: 'succeed' } };
  const task = await submit({ look: { ask: 'Go?', next: { approved: 'work' } }, work }, [
    { status: 400 },
  ]);
  await task.answer('approved', `Use ${token}`);
  const retry = await (await (await task.finished()).retry([], { note: `Or ${token}` })).finished();
  expect(retry.model.requests[0].raw).toMatch(/Use \[secret:.*Or \[secret:/);
  expect(JSON.stringify([task.events, retry.events])).not.toContain(token);
  await expect(
    submit({ ship: { run: `TOKEN=${token} make`, next: { passed: 'succeed' } } }, []),
  ).rejects.toThrow('looks like a secret');
});

test('work that no step checks is not verified', async () => {
  const task = await run(
    { work: { agent: 'coder', next: { done: 'succeed' } } },
    [],
    testedBy('true'),
  );
  expect(task.record.verification).toMatchObject({ verified: false });
});

describe.runIf(has('namespaces'))('with commands', () => {
  test('a change after the checks makes them run again, and a failure then needs a person', async () => {
    const steps = {
      test: { check: 'tests', next: { passed: 'work', failed: 'succeed' } },
      work: { agent: 'coder', next: { done: 'succeed' } },
    };
    const task = await submit(steps, [write('bad', '')], testedBy('test ! -e bad'));
    expect(await task.question()).toMatchObject({
      kind: 'checks',
      reason: expect.stringContaining('failed'),
    });
  });

  test('what changes while a gate waits is checked', async () => {
    const steps = {
      test: { check: 'tests', next: { passed: 'look' } },
      look: { ask: 'Keep?', next: { approved: 'succeed' } },
    };
    const task = await submit(steps, [], testedBy('test ! -e bad'));
    await task.question();
    writeFiles(task.directory, { bad: '' });
    await task.answer('approved');
    await expect
      .poll(() => task.call('task.events'))
      .toContainEqual(expect.objectContaining({ exit_code: 1 }));
    expect((await task.call('task.get')).status).not.toBe('succeeded');
  });

  test("what a step's command changes is the task's, and its exit code picks the way", async () => {
    const steps = {
      make: { run: 'echo x > made; exit 3', next: { passed: 'fail', failed: 'branch' } },
      branch: { when: { changed: 'made' }, next: { yes: 'succeed', no: 'fail' } },
    };
    const task = await run(steps, []);
    expect([task.record.status, (await task.call('task.diff')).files]).toEqual([
      'succeeded',
      ['made'],
    ]);
  });

  test('a command that a crash cut off is not run again without a person', async () => {
    const own = await freshLab().startServer();
    const { command, count } = sleeper();
    const steps = {
      ship: { run: `echo x >> shipped; test -e again || ${command}`, next: { passed: 'succeed' } },
    };
    const task = await own.submit([], { pipeline: 'own', files: defining(steps) });
    await expect.poll(count).toBe(1);
    await own.killServer();
    await own.startServer();
    expect([(await task.question()).kind, task.file('shipped')]).toEqual(['repeat', 'x\n']);
    writeFiles(task.directory, { again: '' });
    await task.answer('approved');
    expect((await task.finished()).file('shipped')).toBe('x\nx\n');
  });
});
