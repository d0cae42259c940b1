import { readdirSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { freshLab, never, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { read, write } from '../support/scripted-model.js';
import { defining } from '../support/team.js';
import { openTerminal } from '../support/terminal.js';

test('ask prints the answer alone on standard output, reads piped input, and can change nothing', async () => {
  const lab = freshLab();
  const model = await lab.useModel([
    { text: 'Let me see.', ...write('f', 'x') },
    { text: 'It is 7', breaks: 'end' },
    { text: 'It is 42.' },
  ]);
  const run = await lab.agency(['ask', 'What', 'is it?'], { input: '\ufeffthe piped\r\nlog' });
  expect(run).toMatchObject({ code: 0, stdout: 'It is 42.\n' });
  expect(model.requests[0].history.at(-1).text).toMatch(
    /<attachment>\nthe piped\nlog\n<\/attachment>\s+What is it\?$/,
  );
  expect(model.results()[0]).toContain('needs the editor role');
});

test('run --detach, tasks, show, cancel and watch tell one story', async () => {
  const lab = freshLab();
  await lab.useModel([never]);
  const created = (await lab.agency(['run', '--detach', '--json', '--priority', 'P0', 'Wait.']))
    .json;
  expect(created).toMatchObject({
    type: 'task.created',
    seq: 1,
    entry_point: 'cli',
    priority: 'P0',
  });
  const { task_id, session_id } = created;
  const id = task_id.slice(0, 4).toUpperCase();

  expect((await lab.agency(['tasks'])).stdout).toMatch(
    new RegExp(`${task_id.slice(0, 8)} +running .*Wait\\.`),
  );
  expect((await lab.agency(['show', id, '--json'])).json).toMatchObject({
    task_id,
    session_id,
    status: 'running',
    step: 'code',
    steps: ['code', 'test'],
  });
  expect(await lab.agency(['cancel', id])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('is cancelled'),
  });
  expect(await lab.agency(['watch', id])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('Cancelled by'),
  });
  expect((await lab.agency(['watch', id, '--after', '999'])).code).toBe(1);
  expect((await lab.agency(['diff', id, '--json'])).json).toEqual({
    files: [],
    patch: '',
    left_out: [],
  });
});

test('a question with no terminal exits with 3, and the task stays open', async () => {
  const lab = freshLab();
  await lab.useModel([write('../outside', 'x')]);
  const { code, stdout } = await lab.agency(['run', 'Go.'], { cwd: lab.project() });
  expect(code).toBe(3);
  expect(stdout).toContain(join(lab.folder, 'outside'));

  const [approve, watch] = [/agency (approve \w+)/, /agency (watch \w+ --after \d+)/].map((hint) =>
    hint.exec(stdout)[1].split(' '),
  );
  expect((await lab.agency(['approvals'])).stdout).toContain(approve.join(' '));
  expect((await lab.agency(watch)).code).toBe(3);
  expect((await lab.agency(approve)).code).toBe(0);
  expect(await lab.agency(watch.slice(0, 2))).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/not verified.*agency diff/s),
  });
});

test('wrong usage and wrong config exit with 2, and say what is wrong', async () => {
  const lab = freshLab();
  await lab.useModel([]);
  const cases = [
    [['frobnicate'], 'unknown command'],
    [['run', ' '], 'say what the task is'],
    [['run', '--role', 'king', 'x'], 'reader, editor, executor'],
    [['run', '--pipeline', 'nope', 'x'], 'solo, change, debug'],
    [['run', '--model', 'nope/x', 'x'], 'no provider "nope"'],
    [['run', '--model', 'anthropic/x', 'x'], 'Export ANTHROPIC_API_KEY'],
    [['show', 'abcdef'], 'No task has the id'],
    [
      ['run', 'x'],
      'config.yaml:1: test_comand: unknown key',
      { cwd: lab.project({ '.agency/config.yaml': 'test_comand: x' }) },
    ],
    [
      ['run', 'x'],
      'providers: unknown key',
      { cwd: lab.project({ '.agency/config.yaml': 'providers: {}' }) },
    ],
    [['run', 'x'], 'Rename', { cwd: lab.project({ '.agency/config.yml': '' }) }],
    [['run', 'x'], 'limited to 8 MiB', { input: 'x'.repeat(9_000_000) }],
  ];
  for (const [args, message, options] of cases) {
    expect(await lab.agency(args, options)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  }
  expect((await lab.agency(['tasks', '--json'])).json).toEqual([]);
});

test('doctor names each problem, even one in the config that the server starts with', async () => {
  const lab = freshLab();
  lab.configure('models:\n  default: sonnet\n');
  expect(await lab.agency(['doctor'])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('config.yaml:2: models.default: write it as PROVIDER/MODEL'),
  });

  lab.configure('');
  const { json } = await lab.agency(['doctor', '--json'], {
    cwd: lab.project(testedBy('make check')),
    env: { OPENAI_API_KEY: 'made-up' },
  });
  expect(json.filter(({ name }) => name !== 'sandbox')).toMatchObject([
    { name: 'config', status: 'ok' },
    { name: 'model', status: 'ok', detail: expect.stringContaining('OPENAI_API_KEY') },
    { name: 'policy', status: 'ok' },
    { name: 'pipelines', status: 'ok' },
    { name: 'search', status: 'ok' },
    { name: 'tests', status: 'ok', detail: expect.stringContaining('make check') },
  ]);
});

test('the server keeps its compiled code for the next start, and replaces a damaged copy', async () => {
  const own = freshLab();
  const folder = join(own.state, 'compiled');
  const restart = async () => {
    expect((await own.agency(['server', 'status'])).code).toBe(0);
    await own.agency(['server', 'stop']);
    await expect.poll(() => String(readdirSync(folder))).toMatch(/^v[^,]+$/);
    return join(folder, readdirSync(folder)[0]);
  };
  const file = await restart();
  truncateSync(file, 1000);
  await restart();
  await expect.poll(() => statSync(file).size).toBeGreaterThan(1000);
});

test('control codes from a model or a goal reach no terminal', async () => {
  const lab = freshLab();
  const codes = '\x1b]0;title\x07\x1b[2J\x9b2J\r\u202e';
  await lab.useModel([{ text: codes, ...read(codes) }, { text: codes }]);
  const run = await lab.agency(['run', `Go ${codes}`]);
  const [{ task_id }] = (await lab.agency(['tasks', '--json'])).json;
  const others = await Promise.all(
    [['tasks'], ['show', task_id], ['watch', task_id, '--json']].map((args) => lab.agency(args)),
  );
  for (const { stdout } of [run, ...others]) {
    expect(stdout).toContain('title');
    expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  }
});

describe.runIf(has('tmux'))('at a terminal', () => {
  test('a question is answered in place but not in advance, or withdrawn when answered elsewhere', async () => {
    const lab = freshLab();
    const model = await lab.useModel([
      () => typeAhead(),
      write('../second', 'x'),
      write('../third', 'x'),
      write('../third', 'y'),
      write('../fourth', 'x'),
    ]);
    const typeAhead = () => {
      type('y', 'Enter', 'y');
      return write('../first', 'x');
    };
    const { type, screen } = openTerminal(lab, 'run Go', lab.project());
    const prompted = (name) =>
      expect.poll(screen).toMatch(new RegExp(`/${name}\\nApprove\\? .*\\[y/n/a\\]$`));

    await prompted('first');
    type('n', 'Enter');
    await prompted('second');
    const [{ task_id }] = await lab.client.call('task.list', {});
    await lab.agency(['approve', task_id]);
    await prompted('third');
    type('a', 'Enter');
    await prompted('fourth');
    type('C-c');
    await expect.poll(screen).toMatch(/Detached.*exit 130/s);
    expect(model.results().map((result) => result.split(' ')[0])).toEqual([
      'The',
      'Created',
      'Created',
      'Replaced',
    ]);
    expect(model.results()[0]).toContain('rejected');
  });

  test('a no at a gate takes a reason', async () => {
    const lab = freshLab();
    await lab.useModel([]);
    const cwd = lab.project(defining({ look: { ask: 'Good?', next: { approved: 'succeed' } } }));
    const { type, screen } = openTerminal(lab, 'run --pipeline own Go', cwd);
    await expect.poll(screen).toMatch(/\[y\/n\]$/);
    type('n', 'Enter');
    await expect.poll(screen).toMatch(/Enter to skip\)$/);
    type('Shorter.', 'Enter');
    await expect.poll(screen).toMatch(/said no to: Good\?\nShorter.*exit 1/s);
  });
});
