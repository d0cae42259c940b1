import { describe, expect, test } from 'vitest';
import { readFiles } from '../support/files.js';
import { freshLab, LabTask, never, providerOf, sharedLab, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { call, done, edit, read, write } from '../support/scripted-model.js';
import {
  approves,
  pathOf,
  plans,
  promptsOf,
  requestsOf,
  separateSteps,
  signal,
  stepOf,
  team,
} from '../support/team.js';

const lab = sharedLab();
const submit = (parts, options) => lab.submit(team(parts), { pipeline: 'change', ...options });
const change = async (parts, options) => (await submit(parts, options)).finished();
const writesItsFile = (request) => [
  write(stepOf(request), 'x'),
  { text: `Wrote ${stepOf(request)}.` },
];

/** When each job started and ended, in the order of the parent's log. */
function jobsOf(task) {
  const ids = new Map(
    task.eventsOf('child.started').map(({ child_id, job }) => [child_id, job.id]),
  );
  return task.events.flatMap(({ type, child_id, status }) =>
    type === 'child.started' || type === 'child.finished'
      ? `${ids.get(child_id)} ${status ?? 'started'}`
      : [],
  );
}

test('eight independent steps are all at work at once, each seeing only its own', async () => {
  const allThere = signal();
  let arrived = 0;
  const coder = async (request) => {
    if (++arrived === 8) allThere.send();
    await allThere;
    return writesItsFile(request);
  };
  const task = await change({ planner: plans(...separateSteps(8)), coder });
  expect(Object.keys(readFiles(task.directory))).toHaveLength(8);
  for (const request of requestsOf(task.model, 'coder')) {
    expect([...new Set(request.raw.match(/\bf\d\b/g))]).toEqual([stepOf(request)]);
  }

  expect(task.record).toMatchObject({ status: 'succeeded', model_calls: 18, has_changes: true });
  expect(task.record.summary).toContain('s8: Wrote f8. [changed: f8]');
  const family = (await lab.client.call('task.list', {})).filter(
    ({ root_id }) => root_id === task.id,
  );
  expect(family.map(({ trace_id }) => trace_id)).toEqual(Array(9).fill(task.record.trace_id));
  expect(await task.agency('undo', '--yes')).toMatchObject({ code: 0 });
  expect(readFiles(task.directory)).toEqual({});
});

test('the terminal shows what each job does, before its end', async () => {
  const task = await change({ planner: plans(...separateSteps(5)), coder: writesItsFile });
  expect((await task.agency('watch')).stdout).toMatch(
    /s2: f2.*s2 \(coder\) started.*s2 │ Write f2.*s2 \(coder\) succeeded: Wrote f2. \[f2\]/s,
  );
});

test('a plan of four steps stays with one coder', async () => {
  const task = await change({ planner: plans(...separateSteps(4)) });
  expect([jobsOf(task), promptsOf(task.model.requests[1])[0]]).toEqual([
    [],
    expect.stringMatching(/s1: f1.*s4: f4/s),
  ]);
});

test('a step waits for those that it needs or shares a file with, and hears of the first', async () => {
  const [s1, s2, s3, s4, s5] = separateSteps(5);
  const steps = [
    { ...s1, after: ['s2'] },
    s2,
    { ...s3, files: ['./lib/'] },
    { ...s4, files: ['lib/a.js'] },
    s5,
  ];
  const task = await change({ planner: plans(...steps), coder: writesItsFile });
  const jobs = jobsOf(task);
  expect(jobs.slice(0, 3)).toEqual(['s2 started', 's3 started', 's5 started']);
  expect(jobs.indexOf('s1 started')).toBeGreaterThan(jobs.indexOf('s2 succeeded'));
  expect(jobs.indexOf('s4 started')).toBeGreaterThan(jobs.indexOf('s3 succeeded'));
  const first = requestsOf(task.model, 'coder').find((request) => stepOf(request) === 'f1');
  expect(promptsOf(first)[0]).toContain('s2: Wrote f2.');
});

test("a coder that wants another's file goes on after it, and neither change is lost", async () => {
  const [held, gaveWay] = [signal(), signal()];
  const parts = {
    f1: [
      edit('index', 'end', 'one end'),
      async () => {
        held.send();
        await gaveWay;
        return done;
      },
    ],
    f2: [
      () => held.then(() => write('index', 'two end')),
      read('index'),
      edit('index', 'end', 'two end'),
    ],
  };
  const coder = (request) => parts[stepOf(request)] ?? done;
  const task = await submit(
    { planner: plans(...separateSteps(5)), coder },
    { files: { index: 'end' } },
  );
  await expect
    .poll(() => task.call('task.events'))
    .toContainEqual(expect.objectContaining({ contested: 'index' }));
  gaveWay.send();

  await task.finished();
  expect([task.record.status, task.file('index')]).toEqual(['succeeded', 'one two end']);
  expect(
    jobsOf(task)
      .filter((each) => /s[12]/.test(each))
      .slice(2),
  ).toEqual(['s2 cancelled', 's1 succeeded', 's2 started', 's2 succeeded']);
});

test('coders that all add to one file, which no step names, take turns', async () => {
  const coder = (request) => {
    const added = request.results.at(-1)?.startsWith('Edited');
    return added ? done : edit('index', 'end', `${stepOf(request)} end`);
  };
  const task = await change(
    { planner: plans(...separateSteps(8)), coder },
    { files: { index: 'end' } },
  );
  expect(task.file('index').split(' ').sort()).toEqual([
    'end',
    ...separateSteps(8).map(({ goal }) => goal),
  ]);
  expect(task.record.status).toBe('succeeded');
});

test('a job that goes in circles fails the task, and a retry does only what is left', async () => {
  const coder = (request) => (stepOf(request) === 'f3' ? read('.agency') : writesItsFile(request));
  const task = await change({ planner: plans(...separateSteps(5)), coder });
  expect(task.record.summary).toMatch(/^s3 did not succeed. No progress/);

  const retry = await (await task.retry([write('f3', 'x'), done, approves])).finished();
  expect(jobsOf(retry)).toEqual(['s3 started', 's3 succeeded']);
  expect((await retry.call('task.diff')).files).toEqual(['f1', 'f2', 'f3', 'f4', 'f5']);
});

test('a cancel stops every job', async () => {
  const task = await submit({ planner: plans(...separateSteps(6)), coder: never });
  await expect.poll(() => task.model.requests).toHaveLength(7);
  expect(await task.call('task.cancel')).toMatchObject({ status: 'cancelled' });
  await Promise.all(task.model.requests.map(({ closed }) => closed));
});

test('a plan can give a step to an agent of the project', async () => {
  const files = {
    '.agency/agents/writer.yaml': 'id: writer\nsummary: Writes guides.\ntools: [write_file]',
  };
  const parts = {
    planner: plans({ id: 'a', goal: 'guide', agent: 'writer' }),
    'Writes guides.': writesItsFile,
  };
  const task = await change(parts, { files });
  expect(promptsOf(task.model.requests[0])[0]).toContain('- writer: Writes guides.');
  expect(task.file('guide')).toBe('x');
});

test('jobs in a worktree change only the copy, until it is merged', async () => {
  const task = await change(
    { planner: plans(...separateSteps(5)), coder: writesItsFile },
    { worktree: true },
  );
  expect(readFiles(task.directory)).toEqual({});
  await task.agency('merge');
  expect(Object.keys(readFiles(task.directory))).toHaveLength(5);
});

describe.runIf(has('namespaces'))("a step's check", () => {
  const checked = (count, check) =>
    plans(...separateSteps(count).map((step) => (step.id === 's1' ? { ...step, check } : step)));

  test.each([1, 5])('goes back to its coder if it fails, in a plan of %i', async (count) => {
    const coder = (request) =>
      (stepOf(request) ?? 'f1') === 'f1' ? [done, write('f1', 'x')] : done;
    const task = await change({ planner: checked(count, 'cat f1'), coder });
    expect(task.file('f1')).toBe('x');
    expect(task.record.verification).toMatchObject({
      verified: false,
      detail: 'No tests were found.',
    });
  });

  test.each([1, 5])('that keeps failing leads to a new plan, after one of %i', async (count) => {
    const task = await change({
      planner: [checked(count, 'echo FAULT; false'), plans({ id: 'rest', goal: 'Go.' })],
    });
    expect(pathOf(task).slice(0, 4)).toEqual([
      'plan done',
      'code replan',
      'plan done',
      'code done',
    ]);
    expect(promptsOf(requestsOf(task.model, 'planner')[1]).at(-1)).toMatch(
      /FAULT.*Plan only what remains/s,
    );
  });

  test('leaves its log for the planner to read', async () => {
    const reads = (request) =>
      call('read_log', { ref: /ref "(\w+)"/.exec(promptsOf(request).at(-1))[1], pattern: '^777$' });
    const task = await change({
      planner: [checked(5, 'seq 2000; false'), reads, plans({ id: 'rest', goal: 'Go.' })],
    });
    expect(task.results[0]).toMatchObject({ status: 'ok', output: expect.stringContaining('777') });
  });

  test('may remove what an earlier job made, unasked', async () => {
    const steps = separateSteps(5).map((step) =>
      step.id === 's2' ? { ...step, after: ['s1'], check: 'rm f1' } : step,
    );
    const task = await change({ planner: plans(...steps), coder: writesItsFile });
    expect([task.record.status, task.file('f1')]).toEqual(['succeeded', undefined]);
  });

  test('is not run again after a crash', async () => {
    const own = await freshLab().startServer();
    const task = await own.submit(team({ planner: checked(1, 'echo ran >> runs; sleep 600') }), {
      pipeline: 'change',
    });
    await expect.poll(() => task.file('runs')).toBe('ran\n');
    await own.killServer();
    await own.startServer();
    expect((await task.finished()).file('runs')).toBe('ran\n');
  });

  test("is judged as a model's command, and the root shows the question", async () => {
    const task = await submit({ planner: checked(5, 'rm mine') }, { files: { mine: 'x' } });
    expect(await task.question()).toMatchObject({ title: '$ rm mine' });
    await task.answer('rejected');
    expect((await task.finished()).file('mine')).toBe('x');
  });

  test("that is the project's own runs once, after the join", async () => {
    const command = 'cat f1 f2 f3 f4 f5 && echo ran >> runs';
    const task = await change(
      { planner: checked(5, command), coder: writesItsFile },
      { files: testedBy(command) },
    );
    expect([task.record.verification.verified, task.file('runs')]).toEqual([true, 'ran\n']);
  });
});

describe('a job whose model is silent', () => {
  const files = {
    '.agency/agents/slow.yaml': 'id: slow\nsummary: slow',
    '.agency/agents/spare.yaml': 'id: spare\nsummary: spare',
    '.agency/pipelines/two.yaml':
      'id: two\nsummary: s\nsteps:\n  work:\n    parallel: { a: { agent: [slow, spare] } }\n    next: { done: succeed }',
  };

  test('is timed out by the measure of like jobs, retried twice, and given to the next agent', async () => {
    const own = freshLab();
    own.configure({ scheduler: { job_buffer_ms: 200 } });
    await own.startServer();
    const run = (parts) => own.run(team(parts), { pipeline: 'two', files });
    const timeoutOf = async (task) => {
      const [{ child_id }] = task.eventsOf('child.started');
      return (await new LabTask(own, child_id).finished()).events[0].assignment.timeout_ms;
    };
    expect(await timeoutOf(await run({ slow: done }))).toBe(30_200);

    const task = await run({ slow: never, spare: { text: 'Spare did it.' } });
    expect(await timeoutOf(task)).toBeLessThan(5000);
    expect(requestsOf(task.model, 'slow')).toHaveLength(3);
    expect(task.record).toMatchObject({ status: 'succeeded', summary: 'a: Spare did it.' });
  });
});

test('after a restart that lost the key, watching the root lets all of its jobs go on', async () => {
  const own = await freshLab().startServer();
  let restarted = false;
  const coder = (request) => (restarted ? writesItsFile(request) : never());
  const model = await own.useModel(team({ planner: plans(...separateSteps(5)), coder }), {
    key: 'LAB_KEY',
  });
  const options = { cwd: own.project(), env: { LAB_KEY: 'made-up-key' } };
  const { json } = await own.agency(
    ['run', '--pipeline', 'change', '--detach', '--json', 'Go.'],
    options,
  );
  await expect.poll(() => model.requests).toHaveLength(6);
  await own.killServer();
  restarted = true;
  await own.startServer();
  await expect.poll(() => own.client.call('approval.list', {})).toHaveLength(5);
  expect(await own.agency(['watch', json.task_id], options)).toMatchObject({ code: 0 });
});

test("a job is not shown another agent's key", async () => {
  const own = freshLab();
  const key = 'madeupreviewerkeyvalue';
  const model = await own.model(
    team({ planner: plans(...separateSteps(5)), coder: [read('notes')] }),
  );
  const providers = { a: providerOf(model), b: { ...providerOf(model), api_key_env: 'B_KEY' } };
  own.configure({ providers, models: { default: 'a/model', reviewer: 'b/model' } });
  await own.agency(['run', '--pipeline', 'change', 'Go.'], {
    cwd: own.project({ notes: `use ${key}` }),
    env: { B_KEY: key },
  });
  expect(requestsOf(model, 'coder').at(-1).results[0]).toMatch(/^use \[secret:/);
});
