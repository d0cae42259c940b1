import { execFileSync } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readFiles, writeFiles } from '../support/files.js';
import { commitAll, configured, freshLab, git, sharedLab, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { edit, read, shell, write } from '../support/scripted-model.js';

const lab = sharedLab();

/** Too many files for the folder to be copied. */
const bulk = (folder) =>
  Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`${folder}/bulk/${i}`, '']));

describe.runIf(has('namespaces'))('a worktree task', () => {
  test('starts from uncommitted work, and touches nothing until it is merged', async () => {
    const own = freshLab();
    await own.useModel([
      shell('git status --short; git log --format=%s'),
      edit('f', 'dirty', 'mended'),
      write('new', 'x'),
    ]);
    const cwd = commitAll(own.project({ ...testedBy('grep mended f'), f: 'one\ntwo\nclean\n' }));
    writeFiles(cwd, { f: 'one\ntwo\ndirty\n', untracked: '' });
    const state = () => [readFiles(cwd), readFiles(join(cwd, '.git'))];
    const before = state();

    const { events, code } = await own.agency(['run', '--worktree', '--json', 'Go.'], { cwd });
    const [{ task_id, workspace }] = events;
    expect([code, events.at(-1).verification.verified]).toEqual([0, true]);
    expect(events.find(({ output }) => output).output).toBe(' M f\n?? untracked\nStart\n[exit 0]');
    expect(state()).toEqual(before);

    writeFiles(cwd, { f: 'mine\ntwo\ndirty\n' });
    expect((await own.agency(['merge', task_id])).code).toBe(0);
    expect(readFiles(cwd)).toMatchObject({ f: 'mine\ntwo\nmended\n', new: 'x' });
    expect(existsSync(workspace.worktree.folder)).toBe(false);

    await own.agency(['undo', '--yes', task_id]);
    expect(readFiles(cwd)).toEqual({ ...before[0], f: 'mine\ntwo\ndirty\n' });
  });

  test('tests its own code through linked node_modules, with no install', async () => {
    const test = `node -e "fs.writeFileSync('node_modules/cache', ''); process.exit(require('linked') + require('dep') - 3)"`;
    const directory = commitAll(
      lab.project({
        ...testedBy(test),
        ...bulk('node_modules'),
        'node_modules/dep.js': 'module.exports = 1',
        'lib/index.js': 'module.exports = 1',
        '.gitignore': 'node_modules',
      }),
    );
    symlinkSync(join(directory, 'lib'), join(directory, 'node_modules/linked'));
    const script = [
      read('node_modules/dep.js'),
      edit(join(directory, 'node_modules/linked/index.js'), '1', '2'),
      write('node_modules/dep.js', ''),
    ];
    const task = await lab.run(script, { directory, worktree: true });

    expect(task.results.map(({ status }) => status)).toEqual(['ok', 'ok', 'refused', 'ok']);
    expect(task.record.verification.verified).toBe(true);
    expect([task.file('lib/index.js'), task.file('node_modules/cache')]).toEqual([
      'module.exports = 1',
      undefined,
    ]);
  });

  test.runIf(has('python3'))('tests its own code through an editable Python install', async () => {
    const check = '.venv/bin/python -c "import shop; assert shop.fixed"';
    const directory = lab.project({ ...testedBy(check), 'src/shop.py': 'fixed = False' });
    execFileSync('python3', ['-m', 'venv', '--without-pip', join(directory, '.venv')]);
    const packages = execFileSync(join(directory, '.venv/bin/python'), [
      '-c',
      'import site; print(site.getsitepackages()[0])',
    ]);
    writeFiles(String(packages).trim(), { 'shop.pth': join(directory, 'src'), ...bulk('.') });

    const task = await lab.run([edit('src/shop.py', 'False', 'True')], {
      directory,
      worktree: true,
    });
    expect(task.record.verification.verified).toBe(true);
    expect(task.file('src/shop.py')).toBe('fixed = False');
  });

  test('in one package of a repository keeps the outer ignore rules', async () => {
    const top = commitAll(lab.project({ '.gitignore': 'app/dist/\n', 'app/package.json': '{}' }));
    const build = shell('mkdir dist; touch dist/out new; git status --short');
    const task = await lab.run([build], { directory: join(top, 'app'), worktree: true });
    expect(task.results[0].output).toBe('?? new\n[changed: new]\n[exit 0]');
  });

  test('runs setup_command first, and fails if that does', async () => {
    const start = (setup_command) =>
      lab.run([read('made')], { files: configured({ setup_command }), worktree: true });
    const [ready, broken] = [
      await start('echo ready > made'),
      await start('echo no compiler; false'),
    ];
    expect([ready.model.results(), ready.record.has_changes]).toEqual([['ready'], false]);
    expect(broken.record).toMatchObject({
      status: 'failed',
      model_calls: 0,
      summary: expect.stringContaining('no compiler'),
    });
  });

  test('of a linked worktree has a repository of its own too', async () => {
    const directory = join(lab.project(), 'linked');
    git(commitAll(lab.project({ f: '' })), 'worktree', 'add', '-b', 'mine', directory);
    const commit = 'git -c user.name=a -c user.email=a@localhost commit --allow-empty -m Own';
    const { record } = await lab.run([shell(commit)], { directory, worktree: true });
    expect(git(record.worktree, 'log', '--format=%s')).toBe('Own\nStart\n');
    expect(git(directory, 'log', '--format=%s')).toBe('Start\n');
  });

  test('that changed nothing leaves no worktree', async () => {
    const { record } = await lab.run([], { worktree: true });
    await expect.poll(() => existsSync(record.worktree)).toBe(false);
  });

  test('keeps a worktree with commits, through its end, a merge and an undo', async () => {
    const directory = commitAll(lab.project({ f: 'old' }));
    const commit = 'git -c user.name=a -c user.email=a@localhost commit';
    const start = (command) => lab.run([shell(command)], { directory, worktree: true });
    const [empty, task] = [
      await start(`${commit} --allow-empty -m Aside`),
      await start(`echo new > f; ${commit} -am Own`),
    ];

    expect((await task.agency('merge')).stdout).toContain('It has commits');
    expect(task.file('f')).toBe('new\n');
    await task.agency('undo', '--yes');
    expect(git(task.record.worktree, 'log', '--format=%s')).toBe('Own\nStart\n');
    expect(git(empty.record.worktree, 'log', '--format=%s')).toBe('Aside\nStart\n');
    expect(git(directory, 'log', '--all', '--format=%s')).toBe('Start\n');
  });
});

describe('merge', () => {
  const start = () =>
    lab.run([edit('a', 'old', 'new'), edit('b', 'old', 'new')], {
      files: { a: 'old\n', b: 'old\n' },
      worktree: true,
    });

  test('stops at a conflict, and keeps the worktree', async () => {
    const task = await start();
    writeFiles(task.directory, { b: 'mine\n' });
    expect(await task.agency('merge')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Conflict in b'),
    });
    expect(readFiles(task.directory)).toEqual({ a: 'old\n', b: 'mine\n' });
    expect(readFiles(task.record.worktree)).toEqual({ a: 'new\n', b: 'new\n' });
  });

  test('brings what was changed in the worktree by hand, which an undo does not throw away', async () => {
    const task = await start();
    writeFiles(task.record.worktree, { a: 'newer\n', b: 'old\n', c: 'by hand\n' });
    expect((await task.agency('undo', '--yes')).stdout).toContain('by hand');
    await task.agency('merge');
    expect(readFiles(task.directory)).toEqual({ a: 'newer\n', b: 'old\n', c: 'by hand\n' });
    expect(existsSync(task.record.worktree)).toBe(false);
  });

  test('brings what was changed by hand before the agent came to that file', async () => {
    const byHand = async () => {
      writeFiles((await (await started).call('task.get')).worktree, { f: 'mine\nold\n' });
      return edit('f', 'old', 'new');
    };
    const started = lab.submit([byHand], { files: { f: 'one\nold\n' }, worktree: true });
    const task = await (await started).finished();
    await task.agency('merge');
    expect(task.file('f')).toBe('mine\nnew\n');
  });

  test.each([
    ['an ignored file that was edited', { 'node_modules/patched': 'mine' }],
    ['a repository', { 'vendor/.git/HEAD': '' }],
  ])('keeps a worktree that holds %s', async (_, files) => {
    const task = await start();
    await new Promise((resolve) => setTimeout(resolve, 20));
    writeFiles(task.record.worktree, files);
    expect((await task.agency('merge')).stdout).toContain('The worktree stays');
    expect([task.file('a'), existsSync(task.record.worktree)]).toEqual(['new\n', true]);
  });

  test('can be undone and done again, by either name', async () => {
    const task = await start();
    const merge = async () => (await task.agency('merge', '--json')).json.task_id;
    await lab.agency(['undo', '--yes', await merge()]);
    const second = await merge();
    expect([await merge(), task.file('a')]).toEqual([undefined, 'new\n']);
    await task.agency('undo', '--yes');
    expect((await lab.agency(['undo', '--yes', second])).stdout).toContain('nothing to undo');
    expect(task.file('a')).toBe('old\n');
  });

  test('still works after an undo has removed the worktree', async () => {
    const task = await start();
    await task.agency('undo', '--yes');
    expect(existsSync(task.record.worktree)).toBe(false);
    await task.agency('merge');
    expect(readFiles(task.directory)).toEqual({ a: 'new\n', b: 'new\n' });
  });

  test('says so if the task had no worktree', async () => {
    const task = await lab.run([write('f', '')]);
    expect((await task.agency('merge')).stderr).toContain('had no worktree');
  });
});
