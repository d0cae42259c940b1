import { chmodSync, existsSync, readFileSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readFiles, writeFiles } from '../support/files.js';
import { commitAll, freshLab, git, never, sharedLab, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { done, edit, shell, write } from '../support/scripted-model.js';

const lab = sharedLab();

const node = (code) => `node -e "${code}"`;

/** A command that stays running until the user has saved `files`. */
function slowCommand(directory, command, files) {
  const signals = join(directory, 'node_modules');
  const reply = () => {
    rmSync(signals, { recursive: true, force: true });
    writeFiles(signals, {});
    void (async () => {
      while (!existsSync(join(signals, 'begun')))
        await new Promise((resolve) => setTimeout(resolve, 5));
      writeFiles(directory, typeof files === 'function' ? files() : files);
      writeFiles(signals, { saved: '' });
    })();
    return shell(
      `${command}; touch node_modules/begun; until [ -e node_modules/saved ]; do sleep 0.01; done`,
    );
  };
  return reply;
}

describe('undo', () => {
  test('shows a preview, and changes nothing without --yes', async () => {
    const task = await lab.run([edit('f', 'old', 'new')], { files: { f: 'old\n' } });
    expect(await task.agency('undo')).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/-new\n\+old[\s\S]*change +f/),
      stderr: expect.stringContaining('--yes'),
    });
    expect((await task.agency('undo', '--preview', '--yes')).code).toBe(0);
    expect(task.file('f')).toBe('new\n');
  });

  test('restores odd names and line ends, and can itself be undone', async () => {
    const files = { '中文.txt': 'one\r\n', 'a b.txt': '\ufefftwo' };
    const script = [
      edit('中文.txt', 'one', '一'),
      edit('a b.txt', 'two', '2'),
      write('new/deep/"x"', '3'),
    ];
    const task = await lab.run(script, { files });
    const made = readFiles(task.directory);

    const undo = await task.agency('undo', '--yes', '--json');
    expect(readFiles(task.directory)).toEqual(files);
    expect((await task.agency('undo', '--yes')).stdout).toContain('nothing to undo');

    await lab.agency(['undo', '--yes', undo.json.task_id]);
    expect(readFiles(task.directory)).toEqual(made);
  });

  test("keeps the user's later edits, even on the next line", async () => {
    const task = await lab.run([edit('f', 'two', 'TWO')], { files: { f: 'one\ntwo\nthree\n' } });
    writeFiles(task.directory, { f: 'mine\nTWO\nalso mine\nthree\n' });
    await task.agency('undo', '--yes');
    expect(task.file('f')).toBe('mine\ntwo\nalso mine\nthree\n');
  });

  test("takes nothing more the second time, even if the user has a line like the task's", async () => {
    const task = await lab.run([edit('f', 'end', 'retry()\nend')], {
      files: { f: 'start\nend\n' },
    });
    writeFiles(task.directory, { f: 'start\nretry()\nmine\nretry()\nend\n' });
    await task.agency('undo', '--yes');
    await task.agency('undo', '--yes');
    expect(task.file('f')).toMatch(/^start\n(mine\nretry\(\)|retry\(\)\nmine)\nend\n$/);
  });

  test('stops at a conflict and names it, and goes ahead around it if told to', async () => {
    const script = [edit('a', 'old', 'new'), edit('b', 'old', 'new'), write('c', 'new\n')];
    const task = await lab.run(script, { files: { a: 'old\n', b: 'old\n' } });
    writeFiles(task.directory, { b: 'mine\n', c: 'new\nmine\n' });
    const before = readFiles(task.directory);

    expect(await task.agency('undo', '--yes')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Conflict in b: .*\nConflict in c: /),
    });
    expect(readFiles(task.directory)).toEqual(before);
    expect((await task.agency('undo', '--yes', '--keep', 'b', 'typo')).code).toBe(2);
    await task.agency('undo', '--yes', '--keep', 'b', 'c');
    expect(readFiles(task.directory)).toEqual({ ...before, a: 'old\n' });
  });

  test('does nothing that the preview did not show', async () => {
    const task = await lab.run([edit('f', 'a', 'A')], { files: { f: 'a\nb\n' } });
    const { plan_id } = await task.call('task.undo');
    writeFiles(task.directory, { f: 'A\nmine\n' });
    await expect(task.call('task.undo', { confirm: plan_id })).rejects.toThrow('since the preview');
    expect(task.file('f')).toBe('A\nmine\n');
  });

  test('follows no link that has taken the place of a folder', async () => {
    const task = await lab.run([write('sub/f', 'x')]);
    const elsewhere = lab.project({ f: 'x' });
    rmSync(task.path('sub'), { recursive: true });
    symlinkSync(elsewhere, task.path('sub'));
    await task.agency('undo', '--yes');
    expect(readFiles(elsewhere)).toEqual({ f: 'x' });
  });

  test('waits for a task to end, and takes in what its children did', async () => {
    const parent = await lab.submit([write('a', ''), never]);
    await lab.run([write('b', '')], { parent_id: parent.id });
    expect(await parent.agency('undo', '--yes')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('agency cancel'),
    });
    await parent.call('task.cancel');
    await parent.agency('undo', '--yes');
    expect(readFiles(parent.directory)).toEqual({});
  });

  test('is finished by the next server if this one dies in the middle', async () => {
    const own = await freshLab().startServer();
    const calls = Array.from({ length: 300 }, (_, i) => edit(`f${i}`, 'old', 'new').calls[0]);
    const files = Object.fromEntries(calls.map(({ input }) => [input.path, `old ${input.path}`]));
    const task = await own.run([{ calls }], { files });

    const { plan_id } = await task.call('task.undo');
    task.call('task.undo', { confirm: plan_id }).catch(() => {});
    while (task.file('f0') !== files.f0) await new Promise(setImmediate);
    await own.killServer();
    await own.startServer();
    await expect.poll(() => readFiles(task.directory)).toEqual(files);
  });
});

describe.runIf(has('namespaces'))('undo after commands', () => {
  test('restores content, modes, links and folders, and leaves git alone', async () => {
    const files = {
      key: 'private',
      'old/gone': 'bye',
      swap: 'file',
      binary: '\0\u0001',
      staged: 'a',
    };
    const directory = commitAll(lab.project(files));
    chmodSync(join(directory, 'key'), 0o600);
    writeFiles(directory, { staged: 'stashed' });
    git(directory, 'stash');
    writeFiles(directory, { staged: 'b' });
    git(directory, 'add', 'staged');
    const gitState = () => [
      readFileSync(join(directory, '.git/index')),
      git(directory, 'for-each-ref'),
    ];
    const [before, gitBefore] = [readFiles(directory), gitState()];

    const wreck = `fs.rmSync('key'); fs.rmSync('old', {recursive: true}); fs.writeFileSync('old', 'now a file');
      fs.rmSync('swap'); fs.mkdirSync('swap'); fs.writeFileSync('swap/in', ''); fs.symlinkSync('swap', 'link');
      fs.appendFileSync('binary', 'x'); fs.chmodSync('staged', 0o700)`;
    const task = await lab.run([shell(node(wreck))], { directory });
    expect((await task.agency('undo', '--yes')).code).toBe(0);

    expect(readFiles(directory)).toEqual(before);
    expect(['key', 'staged'].map((name) => statSync(task.path(name)).mode & 0o777)).toEqual([
      0o600,
      statSync(task.path('binary')).mode & 0o777,
    ]);
    expect(gitState()).toEqual(gitBefore);
  });

  test('restores an ignored file that a command has named, and so moved or edited', async () => {
    const files = { '.gitignore': '*.db', 'a.db': 'only copy', 'b.db': 'old' };
    const directory = lab.project(files);
    await new Promise((resolve) => setTimeout(resolve, 30));
    const task = await lab.run([shell('mv a.db moved; sed -i s/old/new/ b.db; node -v')], {
      directory,
    });
    await task.agency('undo', '--yes');
    expect(readFiles(directory)).toEqual(files);
  });

  test('restores an ignored .env that a script has deleted', async () => {
    const files = { '.gitignore': '.env', '.env': 'A=1' };
    const task = await lab.run([shell(node("fs.rmSync('.env')"))], { files });
    await task.agency('undo', '--yes');
    expect(readFiles(task.directory)).toEqual(files);
  });

  test('leaves a file that the user made while the task ran', async () => {
    const directory = lab.project();
    const userCreates = () => {
      writeFiles(directory, { between: 'mine' });
      return slowCommand(directory, 'echo x > second', { during: 'mine' })();
    };
    const task = await lab.run([shell('echo x > first'), userCreates], { directory });
    expect((await task.call('task.diff')).files).toEqual(['first', 'second']);
    expect((await task.agency('undo', '--yes')).stdout).toMatch(/leave +during/);
    expect(['first', 'second', 'between', 'during'].map((name) => task.file(name))).toEqual([
      undefined,
      undefined,
      'mine',
      'mine',
    ]);
  });

  test('marks what the user may have saved during a command, and never loses it', async () => {
    const directory = lab.project({ notes: 'old' });
    const command = slowCommand(directory, node("fs.writeFileSync('made', '')"), { notes: 'mine' });
    const task = await lab.run([command], { directory });
    expect((await task.agency('undo')).stdout).toMatch(/notes +possibly yours/);

    const undo = await task.agency('undo', '--yes', '--json');
    await lab.agency(['undo', '--yes', undo.json.task_id]);
    expect(task.file('notes')).toBe('mine');
  });

  test("leaves what changed during the server's tests or in the background, unless told", async () => {
    const background =
      '(until [ -e /tmp/go ]; do sleep 0.01; done; echo x > late; touch /tmp/did) &';
    const files = testedBy('echo x > report');
    const directory = lab.project(files);
    const whenWritten = async () => {
      await expect.poll(() => existsSync(join(directory, 'late'))).toBe(true);
      return done;
    };
    const task = await lab.run(
      [shell(background), write('own', ''), write('/tmp/go', ''), whenWritten],
      { directory },
    );
    expect(await task.call('task.diff')).toMatchObject({
      files: ['own'],
      left_out: ['late', 'report'],
    });
    await task.agency('undo', '--yes');
    expect(readFiles(directory)).toEqual({ ...files, late: 'x\n', report: 'x\n' });
    await task.agency('undo', '--yes', '--all');
    expect(readFiles(directory)).toEqual(files);
  });

  test('of a task in front/ leaves back/ untouched', async () => {
    const top = commitAll(lab.project({ 'front/package.json': '{}', 'back/f': 'old' }));
    const directory = join(top, 'front');
    const command = slowCommand(directory, node("fs.writeFileSync('f', '')"), {
      '../back/f': 'mine',
    });
    const task = await lab.run([command], { directory });
    await task.agency('undo', '--yes');
    expect([task.file('f'), task.file('../back/f')]).toEqual([undefined, 'mine']);
  });

  test('takes the first snapshot while the model thinks, and still sees the last save', async () => {
    const own = await freshLab().startServer();
    const directory = own.project({ large: 'x'.repeat(2_000_000), f: 'old' });
    const thinking = async () => {
      await expect
        .poll(() => statSync(join(own.state, 'agency.db-wal')).size)
        .toBeGreaterThan(2_000_000);
      writeFiles(directory, { f: 'mine' });
      return shell('echo task > f');
    };
    const task = await own.run([thinking], { directory });
    await task.agency('undo', '--yes');
    expect(task.file('f')).toBe('mine');
  });

  test('a kill during a snapshot alters no git metadata, nested or not', async () => {
    const own = await freshLab().startServer();
    const many = Object.fromEntries(
      Array.from({ length: 3000 }, (_, i) => [`d${i % 30}/${i}`, `${i}`]),
    );
    const directory = commitAll(own.project(many));
    commitAll(writeFiles(join(directory, 'nested'), { f: '' }));
    const metadata = () => ['.git', 'nested/.git'].map((name) => readFiles(join(directory, name)));
    const before = metadata();

    const stored = () => statSync(join(own.state, 'agency.db-wal')).size;
    const idle = stored();
    const task = await own.submit([shell('touch nested/new')], { directory });
    while (stored() < idle + 300_000) await new Promise(setImmediate);
    await own.killServer();
    await own.startServer();
    expect((await task.finished()).record.status).toBe('succeeded');
    expect(metadata()).toEqual(before);
  });

  test("in any mix of the task's and the user's changes, the user's bytes survive", async () => {
    const step = fc.record({
      kind: fc.constantFrom(
        'edit',
        'sed',
        'script',
        'user',
        'user during sed',
        'user during script',
      ),
      file: fc.constantFrom('a', 'b'),
      other: fc.constantFrom('a', 'b', 'new'),
      line: fc.nat(5),
    });
    const start = Array.from({ length: 6 }, (_, i) => `line ${i}.\n`).join('');

    const scenario = async (steps, late) => {
      const directory = lab.project({ a: start, b: start });
      const text = () => JSON.stringify(readFiles(directory));
      const saves = [];
      const save = (name, line, isSure) => {
        const mark = `user ${saves.length}.`;
        saves.push({ mark, name, isSure });
        const lines = (readFiles(directory)[name] ?? '').split(/(?<=\n)/);
        return { [name]: lines.toSpliced(line, 0, `${mark}\n`).join('') };
      };
      const script = steps.map(({ kind, file, other, line }) => () => {
        const [old, next] = [`line ${line}`, `task line ${line}`];
        const command = kind.endsWith('sed')
          ? `sed -i 's/${old}/${next}/' ${file}`
          : node(
              `fs.writeFileSync('${file}', String(fs.readFileSync('${file}')).replace('${old}', '${next}'))`,
            );
        if (kind === 'user') writeFiles(directory, save(other, line, true));
        if (kind === 'user' || kind === 'edit') return edit(file, old, next);
        if (!kind.includes('during')) return shell(command);
        const isSure = kind.endsWith('sed') && other !== file;
        return slowCommand(directory, command, () => save(other, line, isSure))();
      });
      const task = await lab.run(script, { directory });
      for (const { other, line } of late) writeFiles(directory, save(other, line, true));

      const before = text();
      const plan = await task.call('task.undo');
      const { task_id } = await task.call('task.undo', { confirm: plan.plan_id });
      if (plan.conflicts.length > 0) return void expect(text()).toBe(before);

      expect(text()).not.toContain('task');
      for (const { mark, name, isSure } of saves) {
        const flagged = plan.files.some(({ path, doubt }) => path === name && doubt);
        if (isSure || !flagged) expect(text()).toContain(mark);
      }
      if (!task_id) return;
      const redo = await lab.client.call('task.undo', { task_id });
      await lab.client.call('task.undo', { task_id, confirm: redo.plan_id });
      expect(text()).toBe(before);
    };
    const steps = fc.array(step, { minLength: 2, maxLength: 6 });
    await fc.assert(fc.asyncProperty(steps, fc.array(step, { maxLength: 2 }), scenario), {
      numRuns: 25,
    });
  }, 120_000);
});

describe.runIf(has('namespaces'))('a lease', () => {
  test('ends when its holder is killed, and the holder writes no more', async () => {
    const own = await freshLab().startServer();
    const holder = await own.submit([shell('while sleep 0.01; do echo holder > f; done')]);
    await expect.poll(() => holder.file('f')).toBe('holder\n');
    const next = await own.submit([shell('echo next > f; sleep 0.3')], {
      directory: holder.directory,
    });
    await expect
      .poll(async () => (await next.call('task.events')).at(-1).type)
      .toBe('tool.waiting');

    await own.killServer();
    await own.startServer();
    expect((await next.finished()).file('f')).toBe('next\n');
  });
});

describe.runIf(has('namespaces'))('twenty tasks in the same five files', () => {
  test('lose no edit, by tool or by command, and one can be undone among them', async () => {
    const [names, numbers] = [[...'abcde'], Array.from({ length: 20 }, (_, i) => i)];
    const all = (word) =>
      Object.fromEntries(
        names.map((name) => [name, numbers.map((i) => `${word(i)} ${i}.\n`).join('')]),
      );
    const directory = lab.project(all(() => 'todo'));
    const change = (name, i) =>
      (name.charCodeAt(0) + i) % 3
        ? edit(name, `todo ${i}.`, `done ${i}.`)
        : shell(
            `text=$(sed 's/todo ${i}\\./done ${i}./' ${name}); sleep 0.01; echo "$text" > ${name}`,
          );
    const tasks = await Promise.all(
      numbers.map((i) =>
        lab.run(
          names.map((name) => change(name, i)),
          { directory },
        ),
      ),
    );
    expect(readFiles(directory)).toEqual(all(() => 'done'));

    await tasks[7].agency('undo', '--yes');
    expect(readFiles(directory)).toEqual(all((i) => (i === 7 ? 'todo' : 'done')));
  });
});
