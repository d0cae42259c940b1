import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openSqlite } from '../../src/store/sqlite.ts';
import { Store } from '../../src/store/store.ts';
import { writeFiles } from '../support/files.js';
import { commitAll, freshLab, git, LabTask, never, sleeper, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { done, edit, read, shell, write } from '../support/scripted-model.js';

const gapless = (events) => events.map((_, index) => index + 1);

async function restart(lab) {
  await lab.killServer();
  await lab.startServer();
}

describe.runIf(has('namespaces'))('after kill -9 in a command', () => {
  test('the attached client restarts the server, nothing runs twice, and no reply is paid for again', async () => {
    const lab = freshLab();
    const { command, count } = sleeper();
    const script = [
      shell('echo one >> steps'),
      shell(`echo two >> steps; echo begun; ${command}`),
      shell('echo three >> steps'),
    ];
    const model = await lab.useModel(script, { key: 'LAB_KEY' });
    const cwd = lab.project(testedBy('grep three steps'));
    const run = lab.spawn(['run', '--json', 'Go.'], { cwd, env: { LAB_KEY: 'made-up-key' } });
    await expect.poll(count).toBe(1);
    const kept = () => readdirSync(join(lab.state, 'scratch'), { recursive: true });
    await expect.poll(kept).toContainEqual(expect.stringMatching(/output$/));
    await lab.killServer();

    const { code, events } = await run.result;
    expect(code).toBe(0);
    expect(count()).toBe(0);
    expect(readFileSync(join(cwd, 'steps'), 'utf8')).toBe('one\ntwo\nthree\n');
    expect(model.requests.map(({ results }) => results.length)).toEqual([0, 1, 2, 3]);
    expect(model.results()[1]).toMatch(
      /^begun\n\[changed: steps\]\n\[interrupted, outcome unknown/,
    );
    expect(events.map(({ seq }) => seq)).toEqual(gapless(events));
    expect(readdirSync(cwd).sort()).toEqual(['.agency', 'steps']);
  });

  test("what the user wrote while the server was down is not the task's", async () => {
    const lab = await freshLab().startServer();
    const { command, count } = sleeper();
    const task = await lab.submit([shell(`echo x > its; ${command}`)], { files: { mine: 'old' } });
    await expect.poll(count).toBe(1);
    await lab.killServer();
    await expect.poll(count).toBe(0);
    await new Promise((resolve) => setTimeout(resolve, 100));
    writeFiles(task.directory, { mine: 'new', 'also mine': 'x' });

    await lab.startServer();
    await task.finished();
    expect((await task.call('task.diff')).files).toEqual(['its']);
  });

  test('endless output has been capped on disk, and its process is gone', async () => {
    const lab = await freshLab().startServer();
    const { command, count } = sleeper();
    const task = await lab.submit([
      shell(`yes | head -c 100M; ${command} & while sleep 0.1; do echo y; done`),
    ]);
    await expect.poll(count).toBe(1);
    await lab.killServer();
    await expect.poll(count).toBe(0);
    expect(statSync(join(lab.state, 'scratch', task.id, 'output')).size).toBeLessThan(5_000_000);
  });

  test('a check is simply run again, and git metadata is as it was', async () => {
    const lab = await freshLab().startServer();
    const { command, count } = sleeper();
    const directory = commitAll(lab.project(testedBy(`test -e ran || { touch ran; ${command}; }`)));
    commitAll(writeFiles(join(directory, 'nested'), { f: 'x' }));
    const metadata = () =>
      ['.', 'nested'].map((folder) =>
        readdirSync(join(directory, folder, '.git'), { recursive: true }),
      );
    const before = metadata();

    const task = await lab.submit([done], { directory });
    await expect.poll(count).toBe(1);
    await restart(lab);
    expect((await task.finished()).record).toMatchObject({
      model_calls: 1,
      verification: { verified: true },
    });
    expect(task.results.map(({ status }) => status)).toEqual(['interrupted', 'ok']);
    expect(metadata()).toEqual(before);
    expect(git(join(directory, 'nested'), 'status', '--short')).toBe('');
  });

  test('a deliberate stop is the same, and attached clients leave it stopped', async () => {
    const lab = await freshLab().startServer();
    const { command, count } = sleeper();
    const task = await lab.submit([shell(command)]);
    const watcher = lab.spawn(['watch', task.id]);
    await expect.poll(() => watcher.stdout).toContain(command);
    await lab.agency(['server', 'stop']);
    expect(await watcher.result).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('was stopped'),
    });
    expect(count()).toBe(0);
    expect((await lab.agency(['server', 'stop', '--json'])).json).toEqual({ stopped: false });

    await lab.startServer();
    expect((await task.finished()).results).toMatchObject([{ status: 'interrupted' }]);
  });
});

describe('after a restart', () => {
  test('open approvals, awaited children and spend are intact', async () => {
    const lab = await freshLab().startServer();
    let childMade;
    const parent = await lab.submit([
      () =>
        new Promise((resolve) => {
          childMade = () => resolve(done);
        }),
    ]);
    const child = await lab.submit([write('../outside', 'x')], { parent_id: parent.id });
    const question = await child.question();
    await expect.poll(() => childMade).toBeDefined();
    childMade();
    await expect.poll(async () => (await parent.call('task.get')).model_calls).toBe(1);

    await restart(lab);
    expect(await child.question()).toEqual(question);
    await child.answer('approved');
    expect((await parent.finished()).record).toMatchObject({
      status: 'succeeded',
      usage: { input_tokens: 300 },
    });
    expect(parent.file('../outside')).toBe('x');
  });

  test("a task waits for its submitter's key, and never takes another's", async () => {
    const lab = freshLab();
    const model = await lab.useModel([read('.'), never], { key: 'LAB_KEY' });
    const [mine, theirs] = [
      { env: { LAB_KEY: 'made-up-mine' } },
      { env: { LAB_KEY: 'made-up-theirs' } },
    ];
    const { task_id } = (await lab.agency(['run', '--detach', '--json', 'Go.'], mine)).json;
    await expect.poll(() => model.requests).toHaveLength(2);
    await lab.killServer();

    expect(await lab.agency(['watch', task_id], theirs)).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('LAB_KEY is missing'),
    });
    expect(await lab.agency(['approve', task_id])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('LAB_KEY'),
    });
    expect((await lab.agency(['watch', task_id], mine)).code).toBe(0);
    expect(model.requests.map(({ key }) => key)).toEqual(Array(3).fill('made-up-mine'));

    const stored = readdirSync(lab.state, { recursive: true }).map((name) => join(lab.state, name));
    expect(
      stored.filter((file) => statSync(file).isFile() && readFileSync(file).includes('made-up-')),
    ).toEqual([]);
  });

  test('work that was interrupted over an hour ago waits for a person', async () => {
    const lab = await freshLab().startServer();
    const task = await lab.submit([never]);
    await expect.poll(() => task.model.requests).toHaveLength(1);
    await lab.killServer();

    const clock = join(
      lab.project({ 'later.cjs': 'const { now } = Date; Date.now = () => now() + 61 * 60_000;' }),
      'later.cjs',
    );
    const server = lab.spawn(['serve'], { env: { NODE_OPTIONS: `--require ${clock}` } });
    await expect.poll(() => server.stdout).toContain('Listening');
    expect(await task.question()).toMatchObject({ kind: 'interrupted' });
    expect(task.model.requests).toHaveLength(1);
    await task.answer('approved');
    expect((await task.finished()).record.status).toBe('succeeded');
  });

  test('cancelled work stays cancelled', async () => {
    const lab = await freshLab().startServer();
    const task = await lab.submit([never]);
    await expect.poll(() => task.model.requests).toHaveLength(1);
    await lab.killServer();
    await appendTo(lab, task, [
      { type: 'task.stopping', status: 'cancelled', summary: 'Cancelled.' },
    ]);

    await lab.startServer();
    expect((await task.finished()).record.status).toBe('cancelled');
    expect(task.model.requests).toHaveLength(1);
  });

  test.each([
    ['took place', 'new', 'ok'],
    ['did not', 'old', 'interrupted'],
    ['was overtaken by the user', 'theirs', 'interrupted'],
  ])('a write that %s is told by its hash', async (_, content, status) => {
    const lab = await freshLab().startServer();
    const rehearsal = await lab.run([edit('f', 'old', 'new')], { files: { f: 'old' } });
    const task = await lab.submit([never], { files: { f: content } });
    await expect.poll(() => task.model.requests).toHaveLength(1);
    await lab.killServer();
    const upToTheWrite = [
      ...rehearsal.eventsOf('message.completed').slice(0, 1),
      ...rehearsal.eventsOf('tool.started'),
    ];
    await appendTo(
      lab,
      task,
      upToTheWrite.map(({ task_id, seq, time, trace_id, ...draft }) => draft),
    );

    await lab.startServer();
    expect((await task.finished()).results).toMatchObject([{ status }]);
    expect(task.file('f')).toBe(content);
  });
});

describe('one server', () => {
  test('runs when ten commands start it at once, and drives each task once', async () => {
    const lab = freshLab();
    const model = await lab.useModel([]);
    const runs = await Promise.all(
      Array.from({ length: 10 }, (_, i) =>
        lab.agency(i % 2 ? ['server', 'status', '--json'] : ['ask', 'Hi?']),
      ),
    );
    expect(runs.map(({ code }) => code)).toEqual(Array(10).fill(0));
    expect(runs.filter((_, i) => i % 2).map(({ json }) => json.pid)).toEqual(
      Array(5).fill(lab.address.pid),
    );
    expect(model.requests).toHaveLength(5);
  });

  test('goes on with a task after Ctrl+C, and watch --after takes up where the client left', async () => {
    const lab = freshLab();
    let resume;
    const model = await lab.useModel([
      read('.'),
      () =>
        new Promise((resolve) => {
          resume = () => resolve(read('.'));
        }),
    ]);
    const run = lab.spawn(['run', '--json', 'Go.'], { detached: true });
    await expect.poll(() => run.stdout).toContain('tool.executed');
    process.kill(-run.child.pid, 'SIGINT');
    const { code, stderr, events: before } = await run.result;
    expect(code).toBe(130);
    expect(stderr).toContain('agency cancel');

    await expect.poll(() => resume).toBeDefined();
    resume();
    const task = await new LabTask(lab, before[0].task_id).finished();
    const comeBack = /agency (watch \w+ --after \d+)/.exec(stderr)[1].split(' ');
    const { events: after } = await lab.agency([...comeBack, '--json']);
    expect([...before, ...after]).toEqual(task.events);
    expect(model.requests).toHaveLength(3);
  });
});

/** Leaves a dead server's log as it would be had the crash come a moment later. */
async function appendTo(lab, task, drafts) {
  const store = await Store.open(await openSqlite(join(lab.state, 'agency.db')));
  const { log, records } = store.team('local');
  await log.append({ to: await records.get(task.id), drafts });
  await store.close();
}
