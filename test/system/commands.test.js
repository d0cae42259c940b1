import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { countTokens } from '../../bench/tokens.js';
import { writeFiles } from '../support/files.js';
import { commitAll, freshLab, git, never, sharedLab, sleeper } from '../support/lab.js';
import { has } from '../support/needs.js';
import { call, shell } from '../support/scripted-model.js';

const lab = sharedLab();

describe.runIf(has('namespaces'))('run_command', () => {
  test('gives both streams in order, and the exit code', async () => {
    const task = await lab.run([shell('echo 一; echo two >/dev/stderr; printf "a\\0b"; exit 7')]);
    expect(task.results[0]).toMatchObject({
      status: 'error',
      exit_code: 7,
      output: '一\ntwo\na\0b\n[exit 7]',
    });
  });

  test('returns when the shell exits, and no process outlives the task', async () => {
    const { command, count } = sleeper();
    const whileRunning = async () => {
      await expect.poll(count).toBe(2);
      return { text: 'Done.' };
    };
    const task = await lab.run([
      shell(`${command} & setsid nohup ${command} & echo ok`),
      whileRunning,
    ]);
    expect(task.results[0].output).toBe('ok\n[exit 0]');
    await expect.poll(count).toBe(0);
  });

  test('waits for no input, pager or editor', async () => {
    const directory = commitAll(lab.project({ f: 'base\n' }));
    git(directory, 'config', 'user.name', 'Test');
    git(directory, 'config', 'user.email', 'test@localhost');
    git(directory, 'config', 'core.pager', 'sleep 600');
    git(directory, 'config', 'core.editor', 'sleep 600 #');
    git(directory, 'branch', 'side');
    for (const content of ['main', 'side']) {
      writeFiles(directory, { f: content });
      git(directory, 'commit', '-am', content);
      git(directory, 'checkout', content === 'main' ? 'side' : '-');
    }
    const rebase = 'git rebase side; echo both > f; git add f; git rebase --continue';
    const commands = ['cat', 'git --paginate log -p', rebase, 'read -r name < /dev/tty || true'];
    const task = await lab.run(
      commands.map((command) => shell(command, { timeout_ms: 20_000 })),
      { directory },
    );
    expect(task.results.map(({ exit_code }) => exit_code)).toEqual([0, 0, 0, 0]);
    expect(git(directory, 'log', '--format=%s')).toBe('main\nside\nStart\n');
  });

  test('ends a command at its time-out, keeps what it wrote, and runs the next', async () => {
    const { command, count } = sleeper();
    const task = await lab.run([
      shell(`echo begun; echo x > f; ${command}`, { timeout_ms: 500 }),
      shell('echo next'),
    ]);
    expect(task.model.results()).toEqual([
      expect.stringMatching(/^begun\n\[changed: f\]\n\[timed out/),
      'next\n[exit 0]',
    ]);
    expect(count()).toBe(0);
  });

  test('a failure in the middle of a flood is shown', async () => {
    const noise = `yes ${'x'.repeat(400)} | head -c 9000000`;
    const task = await lab.run([
      shell(`${noise}; printf '\\nnot ok 7 - leap years\\n'; ${noise}; false`),
    ]);
    expect(task.results[0].output).toContain('leap years');
  });

  test('stops endless output, and keeps a bounded part of it', async () => {
    const task = await lab.run([shell('yes')]);
    expect(task.results[0].output).toContain('stopped after 256 MiB');
    expect(task.results[0].output.length).toBeLessThan(1000);
    const kilobytes = Number.parseInt(
      execFileSync('du', ['-sk', lab.state], { encoding: 'utf8' }),
      10,
    );
    expect(kilobytes).toBeLessThan(40_000);
  });

  test('shows the one failure in the middle of a long log, and keeps the rest for read_log', async () => {
    const log = `for i in $(seq 3000); do
      if [ $i = 1500 ]; then echo "not ok $i - parses dates"; echo "  expected 3 but got 4"
      else echo "ok $i - handles the error case $i"; fi
    done; echo "# fail 1"; exit 1`;
    const logCall = (input) => call('read_log', { ref: 'log1', ...input });
    const task = await lab.run([
      shell(log),
      logCall({ line_range: '2-3' }),
      logCall({ pattern: 'case 2999$' }),
      logCall({ pattern: '(.*)*(.*)*(.*)*!' }),
      logCall({ ref: 'log9' }),
    ]);
    const [digest, range, search, slow, unknown] = task.model.results();
    expect(digest).toContain('parses dates\n  expected 3 but got 4');
    expect(digest).toContain('FAILED. tap: 1 failed');
    expect(countTokens(digest)).toBeLessThan(300);
    expect(range).toContain('ok 2 - handles the error case 2\nok 3');
    expect(search).toContain('3000: ok 2999');
    expect(slow).toContain('takes too long');
    expect(unknown).toContain('Logs of this task: log1');
  });

  test('is not upset by a Node server in the background', async () => {
    const server = `node -e "console.log('up'); fs.writeFileSync('/tmp/up', ''); setInterval(() => {}, 999)" &`;
    const task = await lab.run([
      shell(`${server} until [ -e /tmp/up ]; do sleep 0.05; done`),
      shell('seq 500000'),
    ]);
    expect(task.results[1]).toMatchObject({
      exit_code: 0,
      output: expect.stringContaining('500000'),
    });
  });

  test('survives scripts that signal their whole group', async () => {
    const task = await lab.run([
      shell('trap "kill 0" EXIT; echo bye'),
      shell('kill -KILL 0'),
      shell('echo here'),
    ]);
    expect(task.model.results()[2]).toBe('here\n[exit 0]');
  });

  test('a cancel ends the process tree, and every call still gets one result', async () => {
    const { command, count } = sleeper();
    const calls = [`echo x > f; ${command} | cat`, 'touch second'].map(
      (text) => shell(text).calls[0],
    );
    const task = await lab.submit([{ calls }, never]);
    await expect.poll(count).toBe(1);

    expect((await task.call('task.cancel')).status).toBe('cancelled');
    await expect.poll(count, { timeout: 1000 }).toBe(0);
    await task.finished();
    expect(task.results).toMatchObject([
      { status: 'cancelled', changes: [{ path: 'f' }] },
      { status: 'cancelled' },
    ]);
    expect(readdirSync(task.directory)).toEqual(['f']);
  });

  test('a task that waits for its turn in a checkout says so, and can be cancelled', async () => {
    const { command, count } = sleeper();
    const first = await lab.submit([shell(command)]);
    await expect.poll(count).toBe(1);
    const second = await lab.submit([shell('touch f')], { directory: first.directory });
    await expect
      .poll(async () => (await second.call('task.events')).at(-1).type)
      .toBe('tool.waiting');

    expect((await second.call('task.cancel')).status).toBe('cancelled');
    await first.call('task.cancel');
    expect(second.file('f')).toBeUndefined();
  });

  test("a command's changes form a change set, without ignored files", async () => {
    const files = {
      '.gitignore': 'build/\n',
      kept: 'same\n',
      edited: 'a\n',
      'old/gone': 'bye\n',
      tool: 'x\n',
    };
    const directory = commitAll(lab.project(files));
    const change =
      'sed -i s/a/b/ edited; rm -r old; chmod +x tool; ln -s kept link; mkdir build; touch build/o kept';
    const task = await lab.submit([shell(change)], { directory });
    await task.answer('approved');
    await task.finished();

    const { files: changed, patch } = await task.call('task.diff');
    expect(changed).toEqual(['edited', 'link', 'old/gone', 'tool']);
    execFileSync('git', ['apply', '--reverse'], { cwd: directory, input: patch });
    expect(git(directory, 'status', '--short')).toBe('');
  });

  test('an editor asks before each command, and a reader has none', async () => {
    const editor = await lab.submit([shell('touch yes'), shell('touch no')], { role: 'editor' });
    expect(await editor.question()).toMatchObject({
      kind: 'tool',
      title: '$ touch yes',
      risk: 'execute',
    });
    expect((await editor.call('task.get')).status).toBe('waiting_approval');
    expect(editor.file('yes')).toBeUndefined();
    await editor.answer('approved');
    await editor.answer('rejected', 'Not that one.');
    await editor.finished();
    expect(readdirSync(editor.directory)).toEqual(['yes']);
    expect(editor.model.results()[1]).toContain('Not that one.');

    const reader = await lab.run(
      [shell('touch f'), call('write_file', { path: 'f', content: '' })],
      { role: 'reader' },
    );
    expect(reader.model.requests[0].tools).toEqual(['code_search', 'read_file', 'read_log']);
    expect(reader.results.map(({ status }) => status)).toEqual(['refused', 'refused']);
    expect(reader.file('f')).toBeUndefined();
  });

  test('finished tasks leave no descriptors or scratch files behind', async () => {
    const descriptors = () => readdirSync(`/proc/${lab.address.pid}/fd`).length;
    const batch = async () => {
      const tasks = await Promise.all(
        Array.from({ length: 10 }, () => lab.run([shell('sleep 600 & touch /tmp/x')])),
      );
      for (const { model } of tasks) model.close();
    };
    await batch();
    const before = descriptors();
    await batch();
    await batch();
    await expect.poll(descriptors).toBeLessThanOrEqual(before);
    expect(readdirSync(`${lab.state}/scratch`)).toEqual([]);
  });
});

describe.runIf(has('namespaces'))('a risky command whose outcome is unknown', () => {
  const CUT_OFF = 'An earlier try was cut off';

  test('asks again in spite of a grant, until it has run to its end', async () => {
    const chmod = 'chmod 600 f';
    const task = await lab.submit(
      [shell(`${chmod}; sleep 60`, { timeout_ms: 500 }), shell(`${chmod} `), shell(chmod)],
      { files: { f: '' } },
    );
    await task.answer('approved', undefined, true);
    await expect.poll(async () => (await task.question()).reason).toContain(CUT_OFF);
    expect((await task.question()).patterns).toBeUndefined();
    await task.answer('approved');

    expect((await task.finished()).results.map(({ status }) => status)).toEqual([
      'error',
      'ok',
      'ok',
    ]);
    expect(task.eventsOf('human.approval.required')).toHaveLength(2);
  });

  test('asks again after a crash in spite of an allow rule, and only for that part', async () => {
    const own = freshLab();
    writeFiles(own.state, { 'policy.yaml': 'allow: [rm]' });
    await own.startServer();
    const { command, count } = sleeper();
    const task = await own.submit(
      [shell(`${command}; rm -r a`), shell('rm -r b'), shell('rm -rf ./a')],
      {
        files: { 'a/f': '', 'b/f': '' },
      },
    );
    await expect.poll(count).toBe(1);
    await own.killServer();
    await own.startServer();

    expect(await task.question()).toMatchObject({
      title: '$ rm -rf ./a',
      risk: 'destroy',
      reason: expect.stringContaining(CUT_OFF),
    });
    await task.answer('rejected');
    await task.finished();
    expect([task.file('a/f'), task.file('b/f')]).toEqual(['', undefined]);
  });
});
