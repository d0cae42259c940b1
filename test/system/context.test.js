import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { commitAll, freshLab, git, sharedLab } from '../support/lab.js';
import { read, shell, write } from '../support/scripted-model.js';
import { promptsOf } from '../support/team.js';

const lab = sharedLab();

const promptIn = async (options) => promptsOf((await lab.run([], options)).model.requests[0])[0];

describe('the project', () => {
  test('brings its rules from the top of the repository down, however they are saved', async () => {
    const top = commitAll(
      lab.project({
        'agents.md': '\ufeffTop rule.\r\nSecond line.\r\n',
        'app/package.json': '{}',
        'app/CLAUDE.md': 'App rule.',
        'other/AGENTS.md': 'Other rule.',
      }),
    );
    const prompt = await promptIn({ directory: `${top}/app` });
    expect(prompt).toContain(
      '<rules from="../agents.md">\nTop rule.\nSecond line.\n</rules>\n<rules from="CLAUDE.md">\nApp rule.',
    );
    expect(prompt).not.toContain('Other rule.');
    expect((await lab.agency(['memory'], { cwd: `${top}/app` })).stdout).toContain(
      `${top}/agents.md`,
    );
  });

  test('does not reach up to a folder whose .git is empty', async () => {
    const outer = lab.project({ 'AGENTS.md': 'Outer rule.', 'inner/a': '' });
    mkdirSync(`${outer}/.git`);
    expect(await promptIn({ directory: `${outer}/inner` })).not.toContain('Outer rule.');
  });

  test("tells a folder's rules once, when an agent first comes there", async () => {
    const files = {
      'api/AGENTS.md': 'Version every route.',
      'api/v1/a': 'a',
      'api/b': 'b',
      c: 'c',
    };
    const { model } = await lab.run([read('c'), read('api/v1/a'), read('api/b')], { files });
    expect(model.results()).toEqual([
      'c',
      expect.stringMatching(/^a\n.*Version every route/s),
      'b',
    ]);
  });

  test('tells those of the files that a goal names or a command changes, with their imports', async () => {
    const files = {
      'a/AGENTS.md': 'Rule A.',
      'a/f': 'f',
      'b/AGENTS.md': 'Rule B.',
      'c/CLAUDE.md': '@../rule.md',
      'rule.md': 'Rule C.',
    };
    const { model } = await lab.run([shell('touch a/x b/x c/x')], { files, goal: 'Change @a/f' });
    expect(promptsOf(model.requests[0])[0]).toContain('Rule A.');
    expect(model.results()[0].match(/Rule \w/g)).toEqual(['Rule B', 'Rule C']);
  });

  test("has its notes in git's worktrees too", async () => {
    const directory = commitAll(lab.project({ a: '1' }));
    await lab.client.call('memory.change', { directory, add: ['Dates are in UTC.'] });
    git(directory, 'worktree', 'add', `${directory}-other`);
    expect(await promptIn({ directory: `${directory}-other` })).toContain('Dates are in UTC.');
  });

  test('sends no secret as a rule, and follows no link out of the project', async () => {
    const outside = lab.project({ private: 'Private words.' });
    const key = `sk-ant-api03-${'Ab3x'.repeat(12)}`;
    const directory = lab.project({ 'CLAUDE.md': `Use the key ${key}` });
    symlinkSync(`${outside}/private`, `${directory}/AGENTS.md`);
    const prompt = await promptIn({ directory, goal: `Read @AGENTS.md and @${outside}/private` });
    expect(prompt).toContain('Use the key [secret:');
    expect(prompt).not.toContain('Private words.');
  });

  test.each([
    ['package.json', '\ufeff{"devDependencies":{"hono":"5","@types/node":"22"}}', 'hono'],
    ['pyproject.toml', '[project]\r\ndependencies = ["flask[async]>=3", "attrs"]', 'flask attrs'],
    [
      'Cargo.toml',
      '[dependencies]\nserde = "1"\n[dependencies.tokio]\nversion = "1"',
      'serde tokio',
    ],
    ['go.mod', 'require (\r\n\ta.io/x v1.0.0\r\n\ta.io/y v1.0.0 // indirect\r\n)', 'a.io/x'],
    ['requirements.txt', '# pins\n-r more.txt\ngit+https://a.io/x\nnumpy==2', 'numpy'],
    ['Cargo.toml', '[broken', undefined],
  ])('names the dependencies in %s', async (name, text, names) => {
    const prompt = await promptIn({ files: { [name]: text }, pipeline: 'ask' });
    expect(/^Dependencies: (.*)/m.exec(prompt)?.[1]).toBe(names);
  });
});

describe('the task', () => {
  test('brings the files and lines that its goal names', async () => {
    const files = { 'a.js': 'one\ntwo\nthree', 'b.js': 'bee', 'example.com': 'mail' };
    const prompt = await promptIn({
      files,
      goal: 'Compare @a.js:2-3 with @b.js. Tell me@example.com and @nobody.',
    });
    expect(prompt).toContain(
      '<file path="a.js:2-3">\ntwo\nthree\n</file>\n\n<file path="b.js">\nbee\n</file>\n\nCompare',
    );
  });

  test("brings an issue and its discussion, by the user's own gh", async () => {
    const comments = [{ author: { login: 'second' }, body: 'Remember: only Safari does it.' }];
    const issue = {
      url: 'u',
      title: 'It flickers',
      author: { login: 'first' },
      body: 'On load.',
      comments,
    };
    const bin = lab.project({
      gh: `#!/bin/sh\n[ "$3" = 12 ] || { echo 'no such issue' >&2; exit 1; }\necho '${JSON.stringify(issue)}'`,
    });
    chmodSync(`${bin}/gh`, 0o755);
    const model = await lab.useModel();
    const options = { cwd: lab.project(), env: { PATH: `${bin}:${lab.env.PATH}` } };

    await lab.agency(['run', '--issue', '#12', 'Fix it.'], options);
    expect(promptsOf(model.requests[0])[0]).toMatch(
      /<issue .*\nIt flickers.*On load\..*second wrote:\nRemember: only Safari/s,
    );
    expect((await lab.agency(['memory', '--json'], options)).json.notes).toEqual([]);
    expect(await lab.agency(['run', '--issue', '13', 'Fix it.'], options)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no such issue'),
    });
  });
});

describe('with no model', () => {
  const files = {
    'src/net.js':
      '/** Waits longer after each failed attempt. */\nexport function retryDelay(attempt) {\n  return 2 ** attempt;\n}\n',
    'src/colours.js': "export const RED = '#f00';\n",
  };

  test('a question is answered from the index, and says so; a change is refused', async () => {
    const own = freshLab();
    const cwd = own.project(files);
    const { code, stdout } = await own.agency(['ask', 'How is the retry delay computed?'], { cwd });
    expect(code).toBe(0);
    expect(stdout).toMatch(
      /^No model is set up, so this answer comes from the code index.*src\/net\.js:1-4 retryDelay.*2 \*\* attempt/s,
    );
    expect((await own.agency(['tasks', '--json'])).json).toMatchObject([
      { answered_by: 'index', model_calls: 0 },
    ]);

    expect(await own.agency(['ask', 'Where is the zeppelin?'], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('no code that fits'),
    });
    expect(await own.agency(['run', 'Add a colour.'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('No model is set up'),
    });
  });

  test('while every model is down, a question is answered and a change waits', async () => {
    const down = () => ({ status: 503, headers: { 'retry-after': '0' } });
    const change = await lab.submit(down, { files });
    const question = await lab.run(down, {
      files,
      pipeline: 'ask',
      goal: 'Where is the retry delay?',
    });
    expect(question.record).toMatchObject({
      answered_by: 'index',
      summary: expect.stringMatching(/^No model could be reached \(HTTP 503.*retryDelay/s),
    });
    expect(await change.call('task.get')).toMatchObject({ status: 'running' });
    await change.call('task.cancel');
  });
});

describe('the cache of answers', () => {
  const report = (agent = 'answerer') => ({
    '.agency/pipelines/report.yaml': JSON.stringify({
      ...{ id: 'report', summary: 'A report.', role: 'reader', cache_hours: 1 },
      steps: { write: { agent, next: { done: 'succeed' } } },
    }),
  });

  test('serves the same request on the same code, marked, and nothing else', async () => {
    const directory = commitAll(lab.project({ ...report(), a: '1' }));
    const model = await lab.model(() => ({ text: `Report ${model.requests.length}.` }));
    const ask = async (goal, pipeline = 'report') =>
      (await lab.run(model, { directory, pipeline, goal })).record;

    expect(await ask('Summarise the project.')).toMatchObject({
      summary: 'Report 1.',
      model_calls: 1,
    });
    const cached = await ask('Please give me an overview of this repo');
    expect(cached).toMatchObject({ summary: 'Report 1.', model_calls: 0, answered_by: 'cache' });
    expect((await lab.agency(['watch', cached.task_id])).stderr).toMatch(
      /Cached: the answer of task.*from the cache/s,
    );

    expect((await ask('Summarise the tests.')).summary).toBe('Report 2.');
    writeFileSync(`${directory}/a`, '2');
    expect((await ask('Summarise the project.')).summary).toBe('Report 3.');
    git(directory, 'add', 'a');
    expect((await ask('Summarise the project.')).summary).toBe('Report 4.');
    await ask('Summarise the project.', 'ask');
    expect((await ask('Summarise the project.', 'ask')).summary).toBe('Report 6.');
  });

  test('keeps no answer that was made while the files changed', async () => {
    const directory = lab.project({ ...report(), a: '1' });
    const meddling = () => {
      writeFileSync(`${directory}/a`, '2');
      return { text: 'It is 2.' };
    };
    await lab.run([meddling], { directory, pipeline: 'report' });
    writeFileSync(`${directory}/a`, '1');
    expect(
      (await lab.run([{ text: 'It is 1.' }], { directory, pipeline: 'report' })).record.summary,
    ).toBe('It is 1.');
  });

  test('is refused for a pipeline that edits', async () => {
    await expect(
      lab.run([write('a', '1')], { files: report('coder'), pipeline: 'report' }),
    ).rejects.toThrow(/cache_hours.*edits files/s);
  });
});
