import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { commandEnvironment } from '../../src/workspace/sandbox/environment.ts';
import { writeFiles } from '../support/files.js';
import { commitAll, git } from '../support/lab.js';
import { has } from '../support/needs.js';
import { machine, SANDBOXES } from '../support/shells.js';

const read = (path) => readFileSync(path, 'utf8');

describe.runIf(has('namespaces')).each(SANDBOXES)('a stand-in (%#)', (sandbox) => {
  const MODULES = 'odd, name: here/node_modules';

  function withCopy(files) {
    const { at, start, boundary } = machine(
      {
        'project/code': 'real',
        [`project/${MODULES}/dep/index`]: 'installed',
        'state/copy/code': 'copy',
        'state/copy/.agency/config.yaml': '',
        ...files,
      },
      sandbox,
    );
    writeFiles(at(`state/copy/${MODULES}`), {});
    const standIn = { folder: at('state/copy'), borrowed: [MODULES], layers: at('state/layers') };
    const guarded = [at('project/.agency')];
    return { at, boundary, standIn, start: (more) => start({ standIn, guarded, ...more }) };
  }

  test("is seen at the project's path, and takes every write", async () => {
    const { at, start } = withCopy();
    symlinkSync(at('project/code'), at(`project/${MODULES}/linked`));
    const { run } = await start();
    expect((await run(`cat '${MODULES}/linked' '${MODULES}/dep/index'`)).output).toBe(
      'copyinstalled',
    );
    expect((await run(`echo new > code && cd '${MODULES}' && rm -r dep && touch added`)).code).toBe(
      0,
    );
    expect((await run('touch .agency/config.yaml')).output).toContain('Read-only');

    expect([read(at('project/code')), read(at('state/copy/code'))]).toEqual(['real', 'new\n']);
    expect(readdirSync(at(`project/${MODULES}`)).sort()).toEqual(['dep', 'linked']);
  });

  test('keeps changes to borrowed folders, even those of two sandboxes at once', async () => {
    const { start } = withCopy();
    const add = (name) => `mkdir -p '${MODULES}/new' && touch '${MODULES}/new/${name}'`;
    const both = [await start(), await start()];
    for (const [index, { run }] of both.entries()) await run(add(index));
    for (const { stop } of both) await stop();

    const { run } = await start();
    expect((await run(`ls '${MODULES}/new'`)).output).toBe('0\n1\n');
  });

  test('borrows read-only where no overlay can be made', async () => {
    const { at, start, standIn } = withCopy({ 'state/file': '' });
    const { succeeding } = await start({ standIn: { ...standIn, layers: at('state/file') } });
    const reading = `cat '${MODULES}/dep/index'`;
    expect(await succeeding([reading, `touch '${MODULES}/new'`])).toEqual([reading]);
  });

  test("reads the real repository's objects, and cannot change them", async () => {
    const { at, start } = withCopy({ 'state/token': '' });
    const head = git(commitAll(at('project')), 'rev-parse', 'HEAD').trim();
    git(at('state/copy'), 'init');
    const objects = at('state/copy.objects');
    symlinkSync(at('project/.git/objects'), objects);
    writeFiles(at('state/copy'), { '.git/objects/info/alternates': objects });

    const { succeeding } = await start();
    const reading = `git show ${head}:code | grep real`;
    const commands = [reading, `touch ${objects}/new`, `cat ${at('state/token')}`];
    expect(await succeeding(commands)).toEqual([reading]);
  });

  test('brings no hidden folder in by a link', async () => {
    const { at, start, standIn, boundary } = withCopy({ 'home/keys/objects/key': 'MADE-UP' });
    symlinkSync(at('home/keys/objects'), at('project/target'));
    symlinkSync(at('home/keys/objects'), at('state/copy.objects'));
    const { succeeding } = await start({
      standIn: { ...standIn, borrowed: ['target'] },
      hidden: [...boundary.hidden, at('home/keys')],
    });
    expect(await succeeding(['cat target/key', `cat ${at('state/copy.objects/key')}`])).toEqual([]);
  });
});

describe.runIf(has('namespaces')).each(SANDBOXES)('opened paths (%#)', (sandbox) => {
  test('can be created, changed and removed, and nothing beside them can', async () => {
    const files = {
      'home/old/file': '',
      'home/notes': '',
      'home/keep': 'keep',
      'home/sub/keep': '',
    };
    const { at, start } = machine(files, sandbox);
    symlinkSync('keep', at('home/link'));
    const opened = ['home/old', 'home/notes', 'home/new/deep/file', 'home/sub/added'].map(at);
    const { succeeding } = await start({ opened });

    const allowed = [
      'rm -r ~/old',
      'echo x > ~/notes && chmod 600 ~/notes',
      'mkdir -p ~/new/deep && touch ~/new/deep/file',
      'touch ~/sub/added',
    ];
    const others = ['rm ~/keep', 'echo > ~/keep', 'chmod 600 ~/keep', 'rm ~/link', 'echo > ~/link'];
    const more = [
      'mv ~/sub ~/old',
      'rm ~/sub/keep',
      'ln ~/keep ~/old',
      'cp ~/notes ~/x; mv ~/x ~/keep',
    ];
    expect(await succeeding([...allowed, ...others, ...more])).toEqual(allowed);
    expect(existsSync(at('home/old'))).toBe(false);
    expect(statSync(at('home/notes')).mode & 0o777).toBe(0o600);
    expect(read(at('home/link'))).toBe('keep');
  });

  test('keep what is hidden in them hidden, and in its place', async () => {
    const { at, start, boundary } = machine(
      { 'home/conf/app/keys/key': '', 'home/key': 'x' },
      sandbox,
    );
    const hidden = [...boundary.hidden, at('home/conf/app/keys'), at('home/key')];
    const { succeeding } = await start({ hidden, opened: [at('home/conf'), at('home/key')] });
    const commands = [
      'touch ~/conf/app/new',
      'cat ~/conf/app/keys/key',
      'grep x ~/key',
      'rm ~/key',
      'mv ~/conf/app ~/conf/aside',
      'mv ~/conf ~/aside',
    ];
    expect(await succeeding(commands)).toEqual(['touch ~/conf/app/new']);
  });

  test("may lie in a part of the machine's /tmp that is otherwise not shown", async () => {
    const { at, start } = machine({ 'elsewhere/keep': '' }, sandbox);
    const { run } = await start({ opened: [at('elsewhere/new')] });
    await run(`echo made > ${at('elsewhere/new')}`);
    expect(read(at('elsewhere/new'))).toBe('made\n');
  });
});

describe.runIf(has('namespaces'))('a command', () => {
  test('gets the variables that the policy is told of', async () => {
    const { start, boundary, sandbox } = machine();
    const variables = { PASSED: 'a \'b\' "$c"\nd=e', command: 'exit 1', IFS_TOO: '' };
    const { run } = await start({ variables });
    for (const hosts of [[], ['localhost:1']]) {
      const { output } = await run('env -0 -u _ -u PWD -u OLDPWD -u SHLVL', hosts);
      const given = output.split('\0').filter(Boolean).sort();
      const told = commandEnvironment(sandbox, { ...boundary, variables }, hosts);
      expect(given).toEqual(
        Object.entries(told)
          .map((pair) => pair.join('='))
          .sort(),
      );
    }
  });

  test('has its passed variables on no command line', async () => {
    const value = `made-up-${Math.random()}`;
    const { run } = await machine().start({ variables: { PASSED: value } });
    expect((await run('sleep 60 & echo $PASSED')).output).toBe(`${value}\n`);
    const shown = spawnSync('sh', ['-c', 'cat /proc/[0-9]*/cmdline'], {
      maxBuffer: 2 ** 30,
    }).stdout;
    expect([shown.includes('linux-init.js'), shown.includes(value)]).toEqual([true, false]);
  });

  test('is told whether other processes linger', async () => {
    const { run } = await machine().start();
    expect(await run('true | cat; exit 3')).toMatchObject({ code: 3, lingering: false });
    expect((await run('setsid sleep 60 & echo $! > /tmp/pid')).lingering).toBe(true);
    await run('kill $(cat /tmp/pid)');
    await expect.poll(async () => (await run('true')).lingering).toBe(false);
  });

  test('finds no way to the server among the descriptors of its sandbox', async () => {
    const { run } = await machine().start();
    const { output } = await run('cd /proc/1/fd; for fd in *; do test -S $fd && echo $fd; done');
    expect(output).toBe('0\n3\n');
  });
});
