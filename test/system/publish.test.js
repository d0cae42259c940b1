import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readFiles, writeFiles } from '../support/files.js';
import { commitAll, configured, git, sharedLab } from '../support/lab.js';
import { has } from '../support/needs.js';
import { edit, shell, write } from '../support/scripted-model.js';

const lab = sharedLab();
writeFiles(lab.home, { '.gitconfig': '[user]\nname = The User\nemail = user@localhost\n' });

const lines = (...words) => `${words.join('\n')}\n`;

function withRemote(directory) {
  const remote = lab.project();
  git(remote, 'init', '--bare');
  git(directory, 'remote', 'add', 'origin', remote);
  git(directory, 'push', '--set-upstream', 'origin', 'HEAD');
  return remote;
}

function hook(directory, script) {
  writeFiles(directory, {
    '.husky/_/.gitignore': '*',
    '.husky/_/pre-commit': `#!/bin/sh\n${script}`,
  });
  chmodSync(join(directory, '.husky/_/pre-commit'), 0o755);
  git(directory, 'config', 'core.hooksPath', '.husky/_');
}

describe('commit', () => {
  test("takes only the task's hunks, and leaves the user's staged and unstaged work so", async () => {
    const directory = commitAll(
      lab.project({ f: lines('a', 'b', 'c'), other: '', '.gitignore': '.env' }),
    );
    writeFiles(directory, { f: lines('staged', 'b', 'c'), other: 'staged' });
    git(directory, 'add', '.');
    writeFiles(directory, { f: lines('staged', 'b', 'unstaged'), untracked: '' });
    const script = [
      edit('f', 'b', 'task'),
      write('a *.txt', 'new'),
      write('.env', 'A=1'),
      { text: 'Because.' },
    ];
    const task = await lab.run(script, { directory, goal: 'Mend b' });
    const files = readFiles(directory);

    expect((await task.agency('commit')).code).toBe(0);
    expect(git(directory, 'show', '--name-only', '--format=%an|%s|%b')).toBe(
      `The User|Mend b|Because.\n\nAgency-Task: ${task.id}\n\n\na *.txt\nf\n`,
    );
    expect(git(directory, 'show', 'HEAD:f')).toBe(lines('a', 'task', 'c'));
    expect(git(directory, 'show', ':f')).toBe(lines('staged', 'task', 'c'));
    expect(git(directory, 'status', '--short')).toBe('MM f\nM  other\n?? untracked\n');
    expect(readFiles(directory)).toEqual(files);
    expect((await task.agency('commit')).stderr).toContain('nothing to commit');
  });

  test("honours the user's line-end settings, in a package of a repository", async () => {
    const top = lab.project({
      '.gitattributes': '* text eol=crlf',
      'app/package.json': '{}',
      'app/f': 'a\r\nb\r\n',
    });
    const task = await lab.run([edit('f', 'b', 'c')], { directory: join(commitAll(top), 'app') });
    await task.agency('commit', '-m', 'Mine');
    expect([git(top, 'show', 'HEAD:app/f'), git(top, 'status', '--short')]).toEqual(['a\nc\n', '']);
  });

  test("runs the user's hooks, and changes nothing if one refuses", async () => {
    const directory = commitAll(lab.project({ f: 'a' }));
    hook(directory, 'echo not today; exit 1');
    const task = await lab.run([edit('f', 'a', 'b')], { directory });
    for (const args of [[], ['--branch', 'side']]) {
      expect(await task.agency('commit', ...args)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('not today'),
      });
    }
    expect(git(directory, 'status', '--short')).toBe(' M f\n');
    expect(git(directory, 'log', '--all', '--format=%s')).toBe('Start\n');
    expect(git(directory, 'worktree', 'list').trim().split('\n')).toHaveLength(1);
    expect((await task.agency('commit', '--no-verify')).code).toBe(0);
  });

  test("refuses hunks that lie on the user's uncommitted lines, and those that were undone", async () => {
    const directory = commitAll(lab.project({ f: 'a\n' }));
    writeFiles(directory, { f: 'mine\n' });
    const entangled = await lab.run([edit('f', 'mine', 'ours')], { directory });
    expect((await entangled.agency('commit')).stderr).toContain('cannot be told apart');

    const undone = await lab.run([write('g', '')], { directory });
    await undone.agency('undo', '--yes');
    expect((await undone.agency('commit')).stderr).toContain('no longer has');
    expect(git(directory, 'log', '--format=%s')).toBe('Start\n');
  });

  test('puts an unmerged worktree task on a branch of its own', async () => {
    const directory = commitAll(lab.project({ f: 'a' }));
    const task = await lab.run([edit('f', 'a', 'b')], { directory, worktree: true });
    const { branch } = (await task.agency('commit', '--json')).json;
    expect([git(directory, 'show', `${branch}:f`), git(directory, 'show', 'HEAD:f')]).toEqual([
      'b',
      'a',
    ]);
    expect(git(directory, 'status', '--short')).toBe('');
  });

  test('leaves out what is in a submodule, and says so', async () => {
    const directory = commitAll(lab.project({ '.gitignore': '.env', f: 'a' }));
    const library = commitAll(lab.project({ l: '' }));
    git(directory, '-c', 'protocol.file.allow=always', 'submodule', 'add', library, 'sub');
    git(directory, 'commit', '-m', 'Add it');
    const task = await lab.run([write('sub/new', ''), write('.env', 'A=1'), edit('f', 'a', 'b')], {
      directory,
    });
    expect((await task.agency('commit')).stderr).toContain('sub/new');
    expect(git(directory, 'show', '--name-status', '--format=')).toBe('M\tf\n');
  });

  test.runIf(has('namespaces'))(
    'takes moves, modes and links, and what the agent had staged',
    async () => {
      const directory = commitAll(lab.project({ a: lines('one', 'two'), 'swap/in': '' }));
      const rest = `node -e "fs.rmSync('swap', { recursive: true }); fs.symlinkSync('b', 'swap'); fs.chmodSync('b', 0o755)"`;
      const task = await lab.run([shell('git mv a b'), edit('b', 'two', 'TWO'), shell(rest)], {
        directory,
      });
      expect((await task.agency('commit')).code).toBe(0);
      expect(git(directory, 'ls-tree', '--format=%(objectmode) %(path)', 'HEAD')).toBe(
        '100755 b\n120000 swap\n',
      );
      expect(git(directory, 'status', '--short')).toBe('');
    },
  );

  test.runIf(has('namespaces'))('converts line ends just as git would', async () => {
    const directory = commitAll(lab.project({ crlf: 'a\r\nb\r\n', lf: 'a\n' }));
    git(directory, 'config', 'core.autocrlf', 'true');
    const task = await lab.run([edit('crlf', 'b', 'B'), shell(`node -e "fs.rmSync('lf')"`)], {
      directory,
    });
    await task.agency('commit');
    expect(git(directory, 'show', '--numstat', '--format=')).toBe('1\t1\tcrlf\n0\t1\tlf\n');
  });

  test('works in a sparse checkout, on a detached HEAD', async () => {
    const directory = commitAll(lab.project({ 'a/f': 'a', 'b/f': 'b' }));
    git(directory, 'sparse-checkout', 'set', '--sparse-index', 'a');
    git(directory, 'checkout', '--detach');
    const task = await lab.run([edit('a/f', 'a', 'A')], { directory });
    for (const [revision, ...args] of [['side', '--branch', 'side'], ['HEAD']]) {
      await task.agency('commit', ...args);
      expect(git(directory, 'show', '--name-status', '--format=', revision)).toBe('M\ta/f\n');
    }
  });

  test('says so if a hook has put more into the commit', async () => {
    const directory = commitAll(lab.project({ f: lines('a', 'b') }));
    hook(directory, 'git add f');
    writeFiles(directory, { f: lines('a', 'mine') });
    const task = await lab.run([edit('f', 'a', 'task')], { directory });
    expect((await task.agency('commit')).stderr).toMatch(/A hook changed the commit.*: f/);
  });

  test('makes the first commit of a repository', async () => {
    const directory = lab.project();
    git(directory, 'init');
    await (await lab.run([write('f', 'x')], { directory })).agency('commit');
    expect([git(directory, 'show', 'HEAD:f'), git(directory, 'status', '--short')]).toEqual([
      'x',
      '',
    ]);
  });
});

describe('pr', () => {
  test("pushes the task's hunks alone, without the user's unpushed commits", async () => {
    const directory = commitAll(lab.project({ f: 'a' }));
    const remote = withRemote(directory);
    git(directory, 'commit', '--allow-empty', '-m', 'Private');
    const task = await lab.run([edit('f', 'a', 'b')], { directory, goal: 'Mend f' });

    await task.agency('commit', '--branch', `agency/${task.id.slice(0, 8)}`);
    const { branch, commit } = (await task.agency('pr', '--json')).json;
    expect(git(remote, 'log', '--format=%s', branch)).toBe('Mend f\nStart\n');
    expect([
      git(directory, 'log', '-1', '--format=%s'),
      git(directory, 'status', '--short'),
    ]).toEqual(['Private\n', ' M f\n']);
    expect((await task.agency('pr', '--json')).json.commit).toBe(commit);
  });

  test("leaves out what a worktree task's own rules ignore", async () => {
    const directory = commitAll(lab.project({ f: '' }));
    const remote = withRemote(directory);
    const task = await lab.run([write('.gitignore', '.env'), write('.env', 'A=1')], {
      directory,
      worktree: true,
    });
    const { branch } = (await task.agency('pr', '--json')).json;
    expect(git(remote, 'ls-tree', '--name-only', branch)).toBe('.gitignore\nf\n');
  });

  test("pushes no branch of the user's that has the same name", async () => {
    const directory = commitAll(lab.project());
    const remote = withRemote(directory);
    git(directory, 'commit', '--allow-empty', '-m', 'Private');
    git(directory, 'branch', 'fix');
    const task = await lab.run([write('f', '')], { directory });
    expect((await task.agency('pr', '--branch', 'fix')).stderr).toContain('exists');
    expect(git(remote, 'log', '--all', '--format=%s')).toBe('Start\n');
  });

  test('says so if there is no remote', async () => {
    const task = await lab.run([write('f', '')], { directory: commitAll(lab.project()) });
    expect(await task.agency('pr')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('no remote'),
    });
  });
});

describe.runIf(has('namespaces'))('a receipt', () => {
  test('says what changed, what was checked, who approved what, and the cost, all as text', async () => {
    const files = {
      ...configured({ checks: [{ command: 'true | cat', paths: 'src/' }] }),
      'src/f': 'a\n',
      old: 'x\n',
    };
    const script = [
      edit('src/f', 'a', 'b\nc'),
      shell('rm old'),
      { text: '```\n![x](http://host/x) @all' },
    ];
    const task = await lab.submit(script, { files, goal: 'Mend `f` <img>' });
    await task.answer('approved');
    await task.finished();

    const { stdout } = await task.agency('receipt');
    for (const part of [
      '`` Mend `f` <img> ``',
      '````text\n```\n![x](http://host/x) @all\n````',
      '| `src/f` | change | +2 −1 |',
      '| `old` | delete | +0 −1 |',
      '| `true \\| cat` | passed | `src/f` |',
      `| \`$ rm old\` | approved | \`${task.record.user}\` |`,
      '| `lab/model` | 3 | 300 | 0 | 30 | unknown |',
    ]) {
      expect(stdout).toContain(part);
    }
    const { audit } = (await task.agency('receipt', '--json')).json;
    expect((await lab.agency(['audit', 'verify', '--head', audit])).code).toBe(0);
  });
});
