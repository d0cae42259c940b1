import { expect, test } from 'vitest';
import { freshLab, never, sharedLab } from '../support/lab.js';
import { call, done, look, read, shell, write } from '../support/scripted-model.js';
import { plans, separateSteps, signal, stepOf, team } from '../support/team.js';

const lab = sharedLab();

test("a task's snapshot comes in pieces, with what its jobs did", async () => {
  const parts = {
    f1: [
      shell('seq 1 9000'),
      read('old.txt'),
      call('code_search', { query: 'needle' }),
      write('f1', 'x'),
    ],
    f2: [shell('rm old.txt')],
    f3: never,
  };
  const task = await lab.submit(
    team({
      planner: plans(...separateSteps(5)),
      coder: (request) => parts[stepOf(request)] ?? done,
    }),
    { pipeline: 'change', files: { 'old.txt': 'a needle\n' } },
  );
  await task.answer('rejected', 'We need it.');
  const statuses = async () => (await task.call('task.snapshot')).plan.map(({ status }) => status);
  await expect.poll(statuses).toEqual(['done', 'done', 'running', 'done', 'done']);

  const show = async (...options) => (await task.agency('show', ...options)).stdout;
  const [first, json, files, logs] = await Promise.all([
    show(),
    show('--json'),
    show('--files'),
    task.call('task.logs'),
  ]);
  expect(first).toMatch(
    /Now +s3 .*Plan +s1 +done +f1.*Steps +plan +done.*rejected by .*rm old.txt \("We need it."\)/s,
  );
  expect(JSON.parse(json)).toMatchObject({ ...(await task.call('task.get')), status: 'running' });
  expect(files).toMatch(/Changed +create +f1\nRead +old.txt\nFound +old.txt:1-1/);

  expect(logs).toEqual([
    {
      task_id: expect.any(String),
      ref: expect.any(String),
      title: '$ seq 1 9000',
      exit_code: 0,
      time: expect.any(String),
    },
  ]);
  const [{ ref }] = logs;
  expect(await show('--log', ref, '--lines', '4500-4501')).toContain('\n4500\n4501\n');
  expect((await task.call('task.readLog', { ref, pattern: '^777$' })).text).toContain('777: 777');
  await expect(task.call('task.readLog', { ref, pattern: '(' })).rejects.toMatchObject({
    kind: 'invalid',
  });

  const other = await lab.run([done]);
  await expect(other.call('task.readLog', { ref })).rejects.toMatchObject({ kind: 'not_found' });
  await task.call('task.cancel');
});

test('a person who watches a task with a long past starts from its snapshot', async () => {
  const [reached, goOn] = [signal(), signal()];
  const past = { text: 'Looking.', calls: Array.from({ length: 110 }, (_, i) => look(i).calls[0]) };
  const wait = async () => {
    reached.send();
    await goOn;
    return write('new.txt', 'x');
  };
  const task = await lab.submit(team({ coder: [past, wait] }));
  await reached;
  const watcher = lab.spawn(['watch', task.id]);
  await expect.poll(() => watcher.stdout).toMatch(/Last said +Looking/);
  goOn.send();
  const { stdout, code } = await watcher.result;
  expect([code, stdout.match(/Write new.txt|missing-/g)]).toEqual([0, ['Write new.txt']]);

  const [all, replay] = await Promise.all([
    task.agency('watch', '--json'),
    task.agency('watch', '--after', '0'),
  ]);
  expect(all.events).toEqual((await task.finished()).events);
  expect(replay.stdout).toContain('missing-0');
});

test('`agency digest` reads a pipe or a file, with no server', async () => {
  const own = freshLab();
  const input = `${'ok 1 - fine\n'.repeat(500)}not ok 2 - adds\n  got 3\n    at f (a.js:4:1)\n`;
  const cwd = own.project({ 'a b.log': input });
  const [piped, json, missing] = await Promise.all([
    own.agency(['digest'], { input }),
    own.agency(['digest', 'a b.log', '--json'], { cwd }),
    own.agency(['digest', 'none.log']),
  ]);
  expect(json.json).toEqual({
    kind: 'tap',
    verdict: 'failed',
    failures: [{ name: 'adds', message: 'got 3', place: 'a.js:4', line: 501 }],
    text: piped.stdout.trimEnd(),
  });
  expect(missing).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('none.log cannot be read'),
  });
  expect(() => own.address).toThrow();
});
