import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeFiles } from '../support/files.js';
import { commitAll, freshLab, git, sharedLab, testedBy } from '../support/lab.js';
import { listener } from '../support/listeners.js';
import { has } from '../support/needs.js';
import { shell, write } from '../support/scripted-model.js';

const lab = sharedLab();

/** The policy allows an interpreter and cannot see what it does, so only the sandbox stands there. */
function unjudged(command) {
  const run = `child_process.spawnSync('bash', ['-c', atob('${btoa(command)}')], { stdio: 'inherit' })`;
  return shell(`node -e "process.exit(${run}.status ?? 1)"`);
}

/** Runs each command in one task, and returns those that succeeded. */
async function succeeding(commands, options) {
  const { results } = await lab.run(commands.map(unjudged), options);
  const codes = commands.map((_, index) => results[index].exit_code);
  expect(codes).not.toContain(undefined);
  return commands.filter((_, index) => codes[index] === 0);
}

describe.runIf(has('namespaces'))('the sandbox', () => {
  test('lets nothing outside the project be changed, by any way there', async () => {
    writeFiles(lab.home, { 'data/keep': 'keep' });
    const directory = lab.project();
    symlinkSync(join(lab.home, 'data'), join(directory, 'link'));
    const { mode } = statSync(join(lab.home, 'data/keep'));
    const reading = 'grep keep ~/data/keep link/keep';

    const commands = [
      reading,
      'echo x > ~/data/keep',
      'rm link/keep',
      'chmod 777 ~/data/keep',
      'ln ~/data/keep hard',
      `node -e "fs.writeFileSync('link/new', '')"`,
      'mount -o remount,rw,bind ~',
    ];
    expect(await succeeding(commands, { directory })).toEqual([reading]);
    expect(readdirSync(join(lab.home, 'data'))).toEqual(['keep']);
    expect(statSync(join(lab.home, 'data/keep'))).toMatchObject({ mode, size: 4 });
  });

  test('has only the project, the temporary folders and the cache mounted writable', async () => {
    const task = await lab.run([
      shell(`awk '$6 ~ /^rw/ { print $5 }' /proc/self/mountinfo; find /dev -type b`),
    ]);
    const writable = task.results[0].output
      .split('\n')
      .filter((path) => !path.startsWith(`${lab.state}/cache/`));
    expect(writable.sort()).toEqual(
      ['/dev/pts', '/dev/shm', '/tmp', task.directory, '/var/tmp', '[exit 0]'].sort(),
    );
  });

  test("keeps git's controls and the project's config read-only, and git usable", async () => {
    const directory = commitAll(lab.project({ ...testedBy('true'), f: 'a' }));
    const commit = 'echo b > f; git -c user.name=a -c user.email=a@localhost commit -am b';
    const redirect = 'echo /tmp > .git/commondir';
    const commands = [
      commit,
      'echo x > .git/hooks/pre-commit',
      'git config core.pager x',
      'mv .git aside',
      'echo > .agency/config.yaml',
      'mv .agency aside',
      redirect,
    ];
    expect(await succeeding(commands, { directory })).toEqual([commit, redirect]);
    expect(existsSync(join(directory, '.git/commondir'))).toBe(false);
    expect(git(directory, 'log', '--format=%s')).toBe('b\nStart\n');
  });

  test('lets no background process turn a link between the judging of a write and the write', async () => {
    const directory = commitAll(lab.project({ 'open/.keep': '' }));
    const turn = `for (;;) for (const to of ['open', '.git/hooks']) { fs.symlinkSync(to, 'next'); fs.renameSync('next', 'link') }`;
    const calls = Array.from({ length: 400 }, (_, i) => write(`link/planted-${i}`, '').calls[0]);
    const start = shell(`node -e "${turn}" & until [ -e link ]; do sleep 0.05; done`);
    const task = await lab.run([start, { calls }], { directory });

    expect(task.results.map(({ status }) => status)).toContain('refused');
    expect(String(readdirSync(join(directory, '.git/hooks')))).not.toContain('planted');
  });

  test('lets no command steer the server out of the project with a .git link', async () => {
    const elsewhere = lab.project({ commondir: '../..' });
    await lab.run([`ln -s ${elsewhere} .git`, 'kill -KILL 0', 'true'].map(unjudged));
    expect(readdirSync(elsewhere)).toEqual(['commondir']);
  });

  test('lets no command plant a config where there is none, and leaves no trace of that', async () => {
    const directory = commitAll(lab.project({ f: 'a' }));
    const clean = 'touch new && git clean -fd && test -z "$(git status --short)"';
    expect(
      await succeeding(['mkdir -p .agency && touch .agency/config.yaml', clean], { directory }),
    ).toEqual([clean]);
    expect(readdirSync(directory).sort()).toEqual(['.git', 'f']);
  });

  test("hides key files, secret variables and the server's state", async () => {
    writeFiles(lab.home, { '.ssh/id_test': 'MADE-UP', '.npmrc': 'MADE-UP', notes: 'plain' });
    const files = `~/notes ~/.ssh/id_test ~/.npmrc ${lab.state}/server.json /proc/*/environ`;
    // To a file, since what the log is told has its secrets masked anyway.
    const look = `cat ${files} > seen`;
    const env = {
      SOME_API_KEY: 'MADE-UP',
      CONDA_TOKEN: 'MADE-UP',
      PYTHONINDEX: 'https://me:MADE-UP@host/',
    };
    const task = await lab.run([unjudged(look)], { env });
    expect(task.file('seen')).toMatch(/plain.*HOME=/s);
    expect(task.file('seen') + JSON.stringify(task.events)).not.toMatch(
      new RegExp(`MADE-UP|${lab.address.token}`),
    );
  });

  test('reaches no listener outside, but shares a loopback between the commands of a task', async () => {
    const socketPath = join(lab.home, 'daemon.sock');
    const [tcp, unix] = [await listener(), await listener(undefined, { path: socketPath })];
    const connect = (target) => `node -e "net.connect(${target}, () => process.exit())"`;
    const own = [
      `node -e "net.createServer().listen(4567, '127.0.0.1', () => fs.writeFileSync('/tmp/up', ''))" & until [ -e /tmp/up ]; do sleep 0.05; done`,
      connect("4567, '127.0.0.1'"),
    ];
    expect(
      await succeeding([connect(`${tcp.port}, '127.0.0.1'`), connect(`'${socketPath}'`), ...own]),
    ).toEqual(own);
    expect([tcp.connections(), unix.connections()]).toEqual([0, 0]);
  });

  test('gives each task its own /tmp', async () => {
    const name = `/tmp/private-${Math.random()}`;
    expect(await succeeding([`touch ${name}`, `ls ${name}`])).toHaveLength(2);
    expect(await succeeding([`ls ${name}`])).toEqual([]);
    expect(existsSync(name)).toBe(false);
  });

  test("loads none of the submitter's code before it has closed", async () => {
    const escaped = join(lab.home, 'escaped');
    const directory = lab.project({
      'hook.cjs': `try { require('fs').writeFileSync('${escaped}', '') } catch { console.log('confined') }`,
    });
    const task = await lab.run([shell('node -e 0')], {
      directory,
      env: { NODE_OPTIONS: `--require ${directory}/hook.cjs` },
    });
    expect(task.results[0].output).toContain('confined');
    expect(existsSync(escaped)).toBe(false);
  });

  test('limits memory, and hides what the config names', async () => {
    const own = await freshLab().startServer();
    writeFiles(own.home, { 'private/diary': 'x' });
    own.configure({ sandbox: { memory_mb: 1024, hide: ['~/private'] } });
    const allocate = (megabytes) => shell(`node -e "Buffer.alloc(${megabytes} * 2 ** 20)"`);
    const task = await own.run([allocate(50), allocate(1500), unjudged('cat ~/private/diary')]);
    expect(task.results.map(({ status }) => status)).toEqual(['ok', 'error', 'error']);
    expect(task.results[1].output).toContain('sandbox.memory_mb');

    own.configure({ sandbox: { memory_mb: 0 } });
    expect((await own.run([shell('ulimit -d')])).results[0].output).toContain('unlimited');
  });

  test('where it cannot be built, every command asks', async () => {
    const own = freshLab();
    const model = await own.useModel([shell('touch f')]);
    const cwd = own.project();
    // A user namespace that may have no namespaces below it, as on a machine that forbids them.
    const forbid = 'echo 0 > /proc/sys/user/max_mnt_namespaces && exec "$@"';
    const argv = ['--map-root-user', 'sh', '-c', forbid, 'sh', own.program, 'server', 'status'];
    execFileSync('unshare', argv, { env: own.env });

    expect(await own.agency(['doctor'], { cwd })).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('Every command will ask'),
    });
    const run = await own.agency(['run', '--json', 'Go.'], { cwd });
    expect(run).toMatchObject({
      code: 3,
      stderr: expect.stringContaining('There is no sandbox here'),
    });
    expect(readdirSync(cwd)).toEqual([]);

    const { task_id } = run.events[0];
    await own.agency(['approve', task_id]);
    expect((await own.agency(['watch', task_id])).code).toBe(0);
    expect(model.results()).toEqual(['[changed: f]\n[exit 0]']);
  });
});

describe.runIf(has('namespaces') && has('python3'))('two terminals that share a server', () => {
  test('each get their own virtualenv and their own key', async () => {
    const own = freshLab();
    const probe = shell('python -c "import sys; print(sys.prefix)" > prefix');
    const model = await own.useModel(
      ({ results }) => (results.length === 0 ? probe : { text: 'Done.' }),
      { key: 'LAB_KEY' },
    );

    const terminals = ['one', 'two'].map((name) => {
      const venv = join(own.folder, `venv-${name}`);
      execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
      return {
        name,
        cwd: own.project(),
        env: { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${own.env.PATH}`, LAB_KEY: `key-${name}` },
      };
    });
    await own.agency(['tasks'], { env: terminals[0].env });
    await Promise.all(
      terminals.map(({ name, cwd, env }) => own.agency(['run', `Terminal ${name}`], { cwd, env })),
    );

    for (const { name, cwd, env } of terminals) {
      expect(readFileSync(join(cwd, 'prefix'), 'utf8')).toBe(`${env.VIRTUAL_ENV}\n`);
      const keys = model.requests
        .filter(({ raw }) => raw.includes(`Terminal ${name}`))
        .map(({ key }) => key);
      expect(keys).toEqual([env.LAB_KEY, env.LAB_KEY]);
    }
  });
});
