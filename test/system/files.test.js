import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  chownSync,
  lstatSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commitAll, git, sharedLab } from '../support/lab.js';
import { call, edit, read, write } from '../support/scripted-model.js';

const lab = sharedLab();

describe('edit_file', () => {
  const bytes = (text) => Buffer.from(text, 'latin1');

  test.each([
    ['CRLF line ends stay', 'a\r\nb\r\n', 'a\nb', 'a\nc', 'a\r\nc\r\n'],
    ['one byte-order mark stays', '\xef\xbb\xbfx=1\n', 'x=1', 'x=2', '\xef\xbb\xbfx=2\n'],
    [
      'a copied byte-order mark is not doubled',
      '\xef\xbb\xbfx=1\n',
      '\ufeffx=1',
      '\ufeffx=2',
      '\xef\xbb\xbfx=2\n',
    ],
    ['bytes that are not UTF-8 stay', 'caf\xe9 \xff\nx=1\n', 'x=1', 'x=2', 'caf\xe9 \xff\nx=2\n'],
    [
      "a Makefile's tabs stay",
      'all:\n\tcc a\n',
      'all:\n    cc a',
      'all:\n    cc b\n    ld b',
      'all:\n\tcc b\n\tld b\n',
    ],
  ])('%s', async (_, before, old, next, after) => {
    const task = await lab.run([read('f'), edit('f', old, next)], { files: { f: bytes(before) } });
    expect(task.file('f', 'latin1')).toBe(after);
  });

  test("keeps a script's mode and owner", async () => {
    const directory = lab.project({ 'run.sh': 'echo a\n' });
    const file = join(directory, 'run.sh');
    chmodSync(file, 0o755);
    if (process.getuid() === 0) chownSync(file, 1234, 1234);
    const { mode, uid, gid } = statSync(file);

    const task = await lab.run([edit('run.sh', 'echo a', 'echo b')], { directory });
    expect(task.file('run.sh')).toBe('echo b\n');
    expect(statSync(file)).toMatchObject({ mode, uid, gid });
  });

  test('edits through a link, and the link stays', async () => {
    const directory = lab.project({ 'AGENTS.md': 'old\n' });
    symlinkSync('AGENTS.md', join(directory, 'CLAUDE.md'));
    const task = await lab.run([edit('CLAUDE.md', 'old', 'new')], { directory });
    expect(task.file('AGENTS.md')).toBe('new\n');
    expect(lstatSync(task.path('CLAUDE.md')).isSymbolicLink()).toBe(true);
    expect(task.results[0].changes).toMatchObject([{ path: 'AGENTS.md' }]);
  });

  test("keeps what the user changed elsewhere in the file, and keeps that out of the task's diff", async () => {
    const directory = lab.project({ f: 'one\ntwo\nthree\n' });
    const userEdits = () => {
      writeFileSync(join(directory, 'f'), 'ONE\nmine\nthree\n');
      return edit('f', 'three', 'THREE');
    };
    const task = await lab.run([read('f'), edit('f', 'one', 'ONE'), userEdits, write('f', 'all')], {
      directory,
    });
    expect(task.file('f')).toBe('ONE\nmine\nTHREE\n');
    expect(task.results[3].output).toContain('Conflict');
    expect((await task.call('task.diff')).patch).not.toContain('+mine');
  });
});

describe('write_file', () => {
  test('gets a conflict if another task edited the file after it was read', async () => {
    const directory = lab.project({ f: 'one\n' });
    const otherTaskEdits = async () => {
      await lab.run([edit('f', 'one', 'theirs')], { directory });
      return write('f', 'mine\n');
    };
    const task = await lab.run([read('f'), otherTaskEdits], { directory });
    expect(task.model.results()[1]).toContain('Conflict');
    expect(task.file('f')).toBe('theirs\n');
  });

  test('does not replace a file that appeared while the task ran, until it is read', async () => {
    const directory = lab.project();
    const userCreates = async () => {
      await new Promise((resolve) => setTimeout(resolve, 30));
      writeFileSync(join(directory, 'f'), 'theirs\n');
      return write('f', 'first\n');
    };
    const task = await lab.run([userCreates, read('f'), write('f', 'second\n')], { directory });
    expect(task.model.results()).toEqual([
      expect.stringContaining('Conflict'),
      'theirs',
      expect.stringContaining('Replaced'),
    ]);
    expect(task.file('f')).toBe('second\n');
  });

  test('keeps the line ends and byte-order mark of the file it replaces', async () => {
    const task = await lab.run([read('f'), write('f', 'b\nc\n')], { files: { f: '\ufeffa\r\n' } });
    expect(task.file('f')).toBe('\ufeffb\r\nc\r\n');
  });

  test('makes missing folders', async () => {
    const task = await lab.run([write('a/b/c.txt', 'x')]);
    expect(task.file('a/b/c.txt')).toBe('x');
  });
});

describe('read_file', () => {
  test('gives a range, pages a long file, lists a folder, and explains what it cannot read', async () => {
    const long = Array.from({ length: 9000 }, (_, i) => `line ${i + 1}`).join('\n');
    const directory = lab.project({ long, 'src/a.js': '', binary: Buffer.from([1, 0, 2]) });
    execFileSync('mkfifo', [join(directory, 'pipe')]);
    const paths = ['long', 'src', 'src/b.js', 'binary', 'pipe', 'long/x'];
    const task = await lab.run(
      [read('long', { line_range: '10-11' }), ...paths.map((path) => read(path))],
      { directory },
    );
    expect(task.model.results()).toEqual([
      '[lines 10-11 of 9000]\nline 10\nline 11',
      expect.stringMatching(/^\[lines 1-\d+ of 9000; line_range reads on\]/),
      'a.js',
      'There is no src/b.js. src/ holds: a.js',
      expect.stringContaining('binary'),
      expect.stringContaining('not a regular file'),
      expect.stringContaining('ENOTDIR'),
    ]);
  });
});

describe('paths are judged by where they lead', () => {
  test('a write outside the project asks, showing the real path', async () => {
    const outside = lab.project({ f: 'old\n' });
    const directory = lab.project();
    symlinkSync(outside, join(directory, 'link'));
    symlinkSync(join(outside, 'new'), join(directory, 'dangling'));
    const task = await lab.submit([edit('link/f', 'old', 'new'), write('dangling', 'x')], {
      directory,
    });

    expect(await task.answer('approved')).toMatchObject({
      paths: [join(outside, 'f')],
      risk: 'write',
    });
    expect(await task.answer('rejected')).toMatchObject({ paths: [join(outside, 'new')] });
    await task.finished();
    expect([task.file('link/f'), task.file('link/new')]).toEqual(['new\n', undefined]);
  });

  test('a yes does not cover a link that has been turned since', async () => {
    const [first, second, directory] = [lab.project(), lab.project(), lab.project()];
    symlinkSync(first, join(directory, 'link'));
    const task = await lab.submit([write('link/f', 'x')], { directory });
    await task.question();
    rmSync(task.path('link'));
    symlinkSync(second, task.path('link'));

    await task.answer('approved');
    expect((await task.answer('rejected')).paths).toEqual([join(second, 'f')]);
    expect((await task.finished()).file('link/f')).toBeUndefined();
  });

  test("git's controls, the project's config and the server's state are closed", async () => {
    const directory = commitAll(lab.project());
    symlinkSync('.git/hooks', join(directory, 'innocent'));
    symlinkSync(join(lab.state, 'server.json'), join(directory, 'token'));
    const writes = [
      'innocent/pre-commit',
      '.git/config',
      '.agency/config.yaml',
      'token',
      '~/.zshrc',
    ].map((path) => write(path, 'x'));
    const task = await lab.run([...writes, read('token'), read('/proc/self/environ'), read('..')], {
      directory,
    });
    expect(task.results.map(({ status }) => status)).toEqual(Array(8).fill('refused'));
  });
});

describe('the diff', () => {
  test('takes back every change when applied in reverse, whatever the names', async () => {
    const directory = commitAll(lab.project({ '中文.txt': 'one\r\n', 'a b.txt': 'two' }));
    const script = [
      edit('中文.txt', 'one', '一'),
      edit('a b.txt', 'two', '2'),
      write('new "x".txt', 'three\n'),
      write('empty', ''),
    ];
    const task = await lab.run(script, { directory });
    expect(git(directory, 'status', '--short').trim().split('\n')).toHaveLength(4);

    const { stdout } = await lab.agency(['diff', task.id.slice(0, 6)]);
    execFileSync('git', ['apply', '--reverse'], { cwd: directory, input: stdout, stdio: 'pipe' });
    expect(git(directory, 'status', '--short')).toBe('');
  });

  test("applies from a project deep in a repository, around the user's own edit", async () => {
    const lines = (first, last) => `${first}\n${'same\n'.repeat(9)}${last}\n`;
    const top = commitAll(lab.project({ 'app/package.json': '{}', 'app/f': lines('v1', 'old') }));
    const directory = join(top, 'app');
    const userEdits = () => {
      writeFileSync(join(directory, 'f'), lines('v2', 'mine'));
      return edit('f', 'v2', 'v3');
    };
    const task = await lab.run([edit('f', 'v1', 'v2'), userEdits], { directory });
    execFileSync('git', ['apply', '--reverse'], {
      cwd: directory,
      input: (await task.call('task.diff')).patch,
    });
    expect(task.file('f')).toBe(lines('v1', 'mine'));
  });

  test('still applies when a large file changed throughout', async () => {
    const lines = (word) => Array.from({ length: 3000 }, (_, i) => `${word} ${i}`).join('\n');
    const task = await lab.run([read('f'), write('f', lines('new'))], {
      files: { f: lines('old') },
    });
    const { patch } = await task.call('task.diff');
    execFileSync('git', ['apply', '--reverse'], { cwd: task.directory, input: patch });
    expect(task.file('f')).toBe(lines('old'));
  });
});

describe('a call that cannot run', () => {
  test('is one that writes and has an argument that would be ignored', async () => {
    const task = await lab.run([call('write_file', { path: 'f', content: 'x', append: true })], {
      files: { f: 'whole' },
    });
    expect([task.file('f'), task.model.results()[0]]).toEqual([
      'whole',
      expect.stringContaining('append: unknown key'),
    ]);
  });

  test('gets a result that says how to mend it', async () => {
    const task = await lab.run(
      [
        call('teleport', {}),
        call('read_file', { file: 'f' }),
        read('f', { line_range: null }),
        { calls: [{ tool: 'write_file', json: '{"path":"f","content":"ha' }] },
      ],
      { files: { f: 'whole' } },
    );
    expect(task.model.results()).toEqual([
      expect.stringContaining('Yours are: code_search, read_file, edit_file'),
      expect.stringContaining('path: '),
      'whole',
      expect.stringContaining('not one complete JSON object'),
    ]);
  });
});
