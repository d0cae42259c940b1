import { execFile, execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, onTestFinished, test } from 'vitest';
import { writeFiles } from '../support/files.js';
import { CHECKOUT, freshLab, testedBy } from '../support/lab.js';
import { listener, registry } from '../support/listeners.js';
import { folderOf, has, ORDINARY_USER, TOOLCHAINS } from '../support/needs.js';
import { read, shell, write } from '../support/scripted-model.js';
import { EXAMPLES, REGISTRY } from '../support/toolchains.js';

const USERS = [['an ordinary user', ORDINARY_USER], ...(ORDINARY_USER.uid ? [['root', {}]] : [])];
const SLOW = { timeout: 300_000 };

/** A lab whose server runs as `user`, who may not be able to read this checkout. */
async function labOf(user) {
  const lab = freshLab();
  const { packages } = JSON.parse(readFileSync(join(CHECKOUT, 'package-lock.json'), 'utf8'));
  const native = Object.keys(packages).filter((path) => path && !packages[path].dev);
  for (const path of ['bin', 'dist', 'package.json', ...native]) {
    const source = join(CHECKOUT, path);
    if (existsSync(source)) cpSync(source, join(lab.folder, 'agency', path), { recursive: true });
  }
  lab.program = join(lab.folder, 'agency/bin/agency.cjs');
  const handOver = () =>
    user.uid && execFileSync('chown', ['-R', `${user.uid}:${user.gid}`, lab.folder]);
  handOver();
  await lab.agency(['server', 'status'], user);
  // Go makes its modules read-only.
  onTestFinished(() => execFileSync('chmod', ['-R', 'u+rwX', lab.folder]));
  return { lab, handOver };
}

/** Says yes to each of a task's questions, until it ends. */
async function approving(task) {
  const asked = [];
  const answer = async () => {
    const { status, approval } = await task.call('task.get');
    if (approval) {
      asked.push(approval);
      await task.answer('approved');
    }
    return status;
  };
  await expect.poll(answer, SLOW).toMatch(/succeeded|failed/);
  return Object.assign(await task.finished(), { asked });
}

function expectVerified({ record, results }, sign) {
  const outputs = results.map(({ output }) => output);
  expect(record.verification?.verified, outputs.join('\n')).toBe(true);
  expect(outputs.at(-1)).toMatch(sign);
}

const contentsOf = (folder) =>
  String(execFileSync('find', [folder, '-printf', '%p %s %T@\n'], { maxBuffer: 2 ** 28 }));

describe.runIf(has('namespaces') && has('a Node that an ordinary user can run')).each(USERS)(
  'in the sandbox of %s',
  (_, user) => {
    describe.each(Object.keys(TOOLCHAINS))('%s', (name) => {
      const example = EXAMPLES[name];
      const installing = Array(example.attempts ?? 1).fill(shell(example.install('newer')));
      const folder = folderOf(...TOOLCHAINS[name]);

      async function setUp(dependency) {
        example.prepare?.();
        const { lab, handOver } = await labOf(user);
        const files = { ...example.published('older'), ...example.published('newer') };
        const mirror = await registry((path) => files[path] ?? example.alsoPublished?.(path));
        const env = {
          PATH: `${folder}:${lab.env.PATH}`,
          http_proxy: mirror.url,
        };
        const directory = lab.project(example.project(dependency));
        writeFiles(lab.home, example.settings);
        handOver();
        const run = async (script) => approving(await lab.submit(script, { directory, env }));
        return { lab, env, directory, mirror, run };
      }

      test.runIf(folder)(
        "installs from the user's mirror, and passes the check",
        SLOW,
        async () => {
          const { lab, run } = await setUp('newer');
          const before = contentsOf(lab.home);
          const settings = Object.keys(example.settings)[0];
          const peek = write('peek.sh', `cat ~/${settings} > seen`);
          const task = await run([peek, shell('sh peek.sh'), ...installing]);

          expectVerified(task, example.passed);
          expect(task.asked.map(({ hosts }) => hosts)).toEqual([[REGISTRY]]);
          expect(task.file('seen')).toContain(REGISTRY);
          expect(task.file('seen')).not.toContain('MADE-UP');
          expect(contentsOf(lab.home)).toBe(before);
        },
      );

      if (!example.store) return;
      test.runIf(folder)(
        "uses the user's packages offline, and adds none to them",
        SLOW,
        async () => {
          const { lab, env, directory, mirror, run } = await setUp('older');
          const outside = {
            ...user,
            cwd: directory,
            env: { ...lab.env, ...env, ...example.outside?.(lab, mirror) },
          };
          await promisify(execFile)('sh', ['-c', example.install('older')], outside);
          const [before, requests] = [contentsOf(lab.home), mirror.asked.length];

          expectVerified(await run([write('notes', 'A change.')]), example.passed);
          expect(mirror.asked).toHaveLength(requests);

          writeFiles(directory, example.project('newer'));
          expectVerified(await run(installing), example.passed);
          expect(contentsOf(lab.home)).toBe(before);
        },
      );
    });

    test('a worktree and a baseline write in shared folders, and leave nothing behind', async () => {
      const { lab, handOver } = await labOf(user);
      const packages = Array.from({ length: 300 }, (_, i) => [`node_modules/p/${i}`, '']);
      const check = 'mkdir -p node_modules/p/ro/in && chmod 555 node_modules/p/ro && grep good f';
      const directory = lab.project({
        ...testedBy(check),
        ...Object.fromEntries(packages),
        f: 'good',
      });
      handOver();
      const script = [write('f', 'bad'), { text: 'Done.' }, write('f', 'good again')];
      const task = await lab.run([shell('true'), read('f'), ...script], {
        directory,
        worktree: true,
      });
      expectVerified(task, /good again/);
      expect(task.results.map(({ exit_code }) => exit_code).filter((code) => code >= 0)).toEqual([
        0, 1, 0, 0,
      ]);

      await lab.agency(['merge', task.id], user);
      expect([task.file('f'), existsSync(task.path('node_modules/p/ro'))]).toEqual([
        'good again',
        false,
      ]);
      expect(
        ['worktrees', 'scratch'].flatMap((name) => readdirSync(join(lab.state, name))),
      ).toEqual([]);
    });

    test('a test starts a server on its own loopback, at a port that is taken outside', async () => {
      const { lab, handOver } = await labOf(user);
      const outside = await listener();
      const directory = lab.project({
        ...testedBy('node check.mjs'),
        'check.mjs': `import { createServer } from 'node:http';
          createServer((_, response) => response.end('own')).listen(${outside.port}).unref();
          console.log(await (await fetch('http://localhost:${outside.port}')).text());`,
      });
      handOver();
      expectVerified(await lab.run([write('notes', '')], { directory }), /own/);
      expect(outside.connections()).toBe(0);
    });

    test('a test reaches a declared service, with a passed variable', async () => {
      const { lab, handOver } = await labOf(user);
      const database = await listener(({ url }, response) =>
        response.end(url === '/made-up' ? 'rows' : ''),
      );
      const directory = lab.project({
        ...testedBy('node check.mjs', {
          services: { db: { port: database.port } },
          pass_env: ['DB_NAME'],
        }),
        'check.mjs': `const url = 'http://localhost:${database.port}/' + process.env.DB_NAME;
          console.log(await (await fetch(url)).text());`,
      });
      handOver();
      await lab.agency(['trust'], { ...user, cwd: directory });
      const env = { DB_NAME: 'made-up' };
      expectVerified(await lab.run([write('notes', '')], { directory, env }), /rows/);
    });
  },
);
