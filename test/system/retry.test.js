import { describe, expect, test } from 'vitest';
import { freshLab, never, sharedLab, sleeper, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { done, edit, read, shell, write } from '../support/scripted-model.js';
import { agentOf, pathOf, promptsOf } from '../support/team.js';

const lab = sharedLab();
const refused = { status: 400, error: 'no such model' };

test('a retry carries on from the log with another model, and holds the changes of both', async () => {
  const own = freshLab();
  const model = await own.useModel([write('a', '1'), refused, write('b', '2')]);
  const cwd = own.project();
  const first = await own.agency(['run', 'Go.'], { cwd });
  const [, id] = /agency retry (\w+)/.exec(first.stdout);
  expect((await own.agency(['show', id, '--json'])).json).toMatchObject({
    status: 'failed',
    failure: 'permanent',
  });

  const { code, events } = await own.agency([
    'retry',
    id,
    '--json',
    '--model',
    'lab/other',
    '--note',
    'NOTE',
  ]);
  const [{ task_id, retry_of, trace_id }] = events;
  expect([code, retry_of.slice(0, 8), trace_id.slice(0, 8)]).toEqual([0, id, id]);
  expect(model.requests[2]).toMatchObject({ body: { model: 'other' }, results: ['Created a.'] });
  expect(promptsOf(model.requests[2])[1]).toMatch(/no such model.*NOTE/s);

  expect((await own.agency(['retry', id])).stderr).toContain('retried already');
  expect((await own.agency(['retry', task_id])).stderr).toContain('has succeeded');
  expect((await own.agency(['undo', id, '--yes'])).stderr).toContain(task_id.slice(0, 8));
  expect((await own.agency(['undo', task_id, '--yes', '--json'])).json.files).toHaveLength(2);
});

test('another agent takes over the conversation of a task that is still open', async () => {
  const task = await lab.submit([read('f'), never], { files: { f: 'text' } });
  await expect.poll(() => task.model.requests).toHaveLength(2);
  const retry = await (await task.retry([], { agent: 'fixer' })).finished();
  expect([agentOf(retry.model.requests[0]), retry.model.results()]).toEqual(['fixer', ['text']]);
  expect((await task.call('task.get')).status).toBe('cancelled');
});

test('a mistake in the request stops nothing', async () => {
  const task = await lab.submit([never]);
  await expect(task.retry([], { agent: 'nobody' })).rejects.toThrow('no agent "nobody"');
  expect((await task.call('task.get')).status).toBe('running');
});

test('a task that was undone starts afresh', async () => {
  const task = await lab.run([write('a', '1'), refused]);
  await task.agency('undo', '--yes');
  const retry = await (await task.retry([])).finished();
  expect([retry.model.results(), (await retry.call('task.diff')).files]).toEqual([[], []]);
});

test('a retry works in the same worktree', async () => {
  const task = await lab.run([write('a', '1'), refused], { worktree: true });
  const retry = await (await task.retry([edit('a', '1', '2')])).finished();
  expect(task.file('a')).toBeUndefined();
  await retry.agency('merge');
  expect(task.file('a')).toBe('2');
});

describe.runIf(has('namespaces'))('with commands', () => {
  test('every call has one result after a cancel between a call and its result', async () => {
    const { command, count } = sleeper();
    const task = await lab.submit([{ calls: [...shell(command).calls, ...read('.').calls] }]);
    await expect.poll(count).toBe(1);
    await task.call('task.cancel');
    const retry = await (await task.retry([])).finished();
    expect([retry.record.status, retry.model.results().length, count()]).toEqual([
      'succeeded',
      2,
      0,
    ]);
  });

  test('rounds start again, and what the first attempt broke is still its doing', async () => {
    const task = await lab.run([write('bad', '')], { files: testedBy('test ! -e bad') });
    const retry = await (await task.retry([done, shell('rm bad')])).finished();
    expect(pathOf(retry)).toEqual(['code done', 'test failed', 'code done', 'test passed']);
  });

  test('tests that the first attempt weakened still need a person', async () => {
    const files = { 'package.json': '{"scripts":{"test":"exit 1"}}' };
    const task = await lab.submit([edit('package.json', 'exit 1', 'true')], { files });
    await task.answer('rejected', 'Mend the code instead.');
    await task.finished();
    const retry = await task.retry([]);
    expect(await retry.question()).toMatchObject({ kind: 'checks' });
    expect(promptsOf(retry.model.requests[0]).at(-1)).toContain('Mend the code instead.');
  });
});
