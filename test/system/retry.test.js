import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/files.js';
import { freshLab, never, sharedLab, sleeper, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { done, edit, read, shell, write } from '../support/scripted-model.js';
import {
  agentOf,
  defining,
  pathOf,
  plans,
  promptsOf,
  separateSteps,
  stepOf,
  team,
} from '../support/team.js';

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

test('so does one that is already in the pipeline', async () => {
  const parts = { planner: plans({ id: 'a', goal: 'Go.' }), coder: [write('a', '1'), refused] };
  const task = await lab.run(team(parts), { pipeline: 'change' });
  const [first] = (await (await task.retry(team({}), { agent: 'fixer' })).finished()).model
    .requests;
  expect([agentOf(first), first.results]).toEqual(['fixer', ['Created a.']]);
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

test('a retry of a worktree task that has no changes yet has a whole copy', async () => {
  const task = await lab.submit([never], { files: { a: 'mine' }, worktree: true });
  await expect.poll(() => task.model.requests).toHaveLength(1);
  const retry = await (await task.retry([write('b', ''), read('a')])).finished();
  await retry.agency('merge');
  expect([retry.model.results()[1], task.file('a'), task.file('b')]).toEqual(['mine', 'mine', '']);
});

test('a retry that changes nothing more still has its changes', async () => {
  const task = await lab.run([write('a', '1'), refused]);
  expect((await (await task.retry([])).finished()).record.has_changes).toBe(true);
});

test('what a person has refused at a gate comes to that gate again', async () => {
  const files = defining({
    plan: { agent: 'planner', max_rounds: 2, next: { done: 'look' } },
    look: { ask: 'This plan?', next: { approved: 'code' } },
    code: { agent: 'coder', plan: {}, next: { done: 'again' } },
    again: { when: { attached: false }, next: { yes: 'plan', no: 'succeed' } },
  });
  const script = team({ planner: () => plans({ id: 'a', goal: 'Go.' }) });
  const task = await lab.submit(script, { pipeline: 'own', files });
  await task.answer('approved');
  await task.answer('rejected');
  const retry = await (await task.finished()).retry(script);
  expect([(await retry.question()).title, retry.model.requests.map(agentOf)]).toEqual([
    'This plan?',
    ['planner'],
  ]);
});

describe.runIf(has('namespaces'))('with commands', () => {
  test('a note reaches the coder, even from the checks, and so does a new test command', async () => {
    const { command, count } = sleeper();
    const task = await lab.submit([], { files: testedBy(command) });
    await expect.poll(count).toBe(1);
    writeFiles(task.directory, testedBy('echo new'));
    const retry = await (await task.retry([], { note: 'Also this.' })).finished();
    expect(promptsOf(retry.model.requests[0]).at(-1)).toMatch(/echo new.*Also this/s);
  });

  test('a verdict from before the retry is not relied on', async () => {
    const parts = { planner: plans({ id: 'a', goal: 'Go.' }), reviewer: refused };
    const task = await lab.run(team(parts), {
      pipeline: 'change',
      files: testedBy('test ! -e bad'),
    });
    writeFiles(task.directory, { bad: '' });
    const retry = await task.retry(team({}));
    expect(await retry.question()).toMatchObject({ kind: 'checks' });
  });

  test('the tests that the first attempt has hidden still run', async () => {
    const task = await lab.run([edit('package.json', '"test"', '"other"'), refused], {
      files: { 'package.json': '{"scripts":{"test":"true"}}' },
    });
    const retry = await (await task.retry([])).finished();
    expect(retry.record.status).toBe('failed');
  });

  test('work of several jobs that a person has refused goes to a coder, and no job is undone alone', async () => {
    const files = { 'package.json': '{"scripts":{"test":"exit 1"}}' };
    const coder = (request) =>
      stepOf(request) === 'f1' ? [edit('package.json', 'exit 1', 'true')] : done;
    const script = team({ planner: plans(...separateSteps(5)), coder });
    const task = await lab.submit(script, { pipeline: 'change', files });
    await task.answer('rejected', 'Mend the code instead.');
    const [{ child_id }] = (await task.finished()).eventsOf('child.started');
    await expect(task.call('task.undo', { task_id: child_id })).rejects.toThrow('part of another');
    const retry = await task.retry(script);
    await retry.question();
    const [first] = retry.model.requests;
    expect([agentOf(first), first.raw]).toEqual([
      'coder',
      expect.stringContaining('Mend the code instead.'),
    ]);
  });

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
