import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readFiles } from '../support/files.js';
import { configured, freshLab, never, sharedLab, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { done, edit, shell, write } from '../support/scripted-model.js';

const lab = sharedLab();

const testOf = (name) => `require('node:test')('${name} works', () => {
  require('node:assert').strictEqual(require('../values.json').${name}, 1);
});\n`;

const project = (values) => ({
  'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
  'values.json': JSON.stringify(values),
  'test/a.test.js': testOf('a'),
  'test/b.test.js': testOf('b'),
});

/** Replies that have `command` run between two calls, after a refused one and before `meanwhile`. */
function inBackground(directory, command, meanwhile) {
  const whenDone = async () => {
    await expect.poll(() => existsSync(`${directory}/did`)).toBe(true);
    await meanwhile?.();
    return done;
  };
  const start = `(until [ -e /tmp/go ]; do sleep 0.01; done; ${command}; touch did) &`;
  return [shell(start), shell('sudo true'), write('/tmp/go', ''), whenDone];
}

describe.runIf(has('namespaces'))('checks', () => {
  const files = configured({
    checks: [
      { name: 'web', command: 'grep good web/f', paths: ['web/', '!*.md'] },
      { name: 'api', command: 'false', paths: 'api/**' },
    ],
  });

  test('run only where files have changed, and name what none covers', async () => {
    const task = await lab.run([write('web/f', 'good'), write('notes', '')], { files });
    expect(task.record.verification).toMatchObject({
      verified: true,
      detail: '`web` passed. No check covers 1 file: notes.',
      checks: [{ name: 'web', outcome: 'passed', files: ['web/f'] }],
    });
  });

  test('that cover nothing of a change do not verify it', async () => {
    const task = await lab.run([write('notes', '')], { files });
    expect(task.record).toMatchObject({
      status: 'succeeded',
      verification: { verified: false, checks: [] },
    });
  });

  test('see what a command, or a child, has changed', async () => {
    const childWrites = async () => {
      await lab.run([shell('mkdir web; echo good > web/f')], { parent_id: (await parent).id });
      return done;
    };
    const parent = lab.submit([childWrites], { files });
    expect((await (await parent).finished()).record.verification.checks).toMatchObject([
      { name: 'web' },
    ]);
  });

  test('run again if one of them has reformatted the work, which is then what was verified', async () => {
    const checks = [{ command: 'test -s f' }, { command: 'sed -i s/ugly/neat/ f' }];
    const task = await lab.run([write('f', 'ugly')], { files: configured({ checks }) });
    expect(task.record.verification.snapshot).toBe(task.results.at(-1).snapshot);
    expect((await task.call('task.diff')).patch).toContain('+neat');
  });

  test('run again if a child has changed the files meanwhile', async () => {
    const files = {
      ...testedBy('grep good f && touch node_modules/ran && sleep 0.5'),
      f: 'good',
      'node_modules/x': '',
    };
    const parent = await lab.submit([], { files });
    await expect.poll(() => existsSync(parent.path('node_modules/ran'))).toBe(true);
    const child = await lab.submit([edit('f', 'good', 'bad'), never], { parent_id: parent.id });
    await expect.poll(() => child.model.requests).toHaveLength(2);
    await child.call('task.cancel');
    expect((await parent.finished()).record.status).toBe('failed');
  });

  test('with one lease take turns, even in separate projects', async () => {
    const files = configured({ checks: [{ command: 'sleep 0.3', lease: 'database' }] });
    const tasks = await Promise.all([lab.run([], { files }), lab.run([], { files })]);
    const [first, second] = tasks
      .map((task) =>
        ['tool.started', 'tool.executed'].map((type) => Date.parse(task.eventsOf(type)[0].time)),
      )
      .sort(([a], [b]) => a - b);
    expect(second[0]).toBeGreaterThanOrEqual(first[0] + 300);
  });
});

describe.runIf(has('namespaces'))('failures from before the task', () => {
  const set = (name, from, to) => edit('values.json', `"${name}":${from}`, `"${name}":${to}`);

  test('that a run with --bail only now reaches go to a person too', async () => {
    const mocha = (passed, name) =>
      `printf '  ${passed} passing (1ms)\\n  1 failing\\n\\n  1) ${name}:\\n     Error: no\\n'`;
    const command = `if [ -f mended ]; then ${mocha(88, 'later')}; else ${mocha(64, 'first')}; fi; false`;
    const task = await lab.submit([write('mended', '')], { files: testedBy(command) });
    expect(await task.question()).toMatchObject({
      kind: 'checks',
      reason: expect.stringMatching(
        /failed\.\n.*later.*got less far, and failed at \(1\):\n {2}first/s,
      ),
    });
    expect(task.model.requests).toHaveLength(3);
    await task.answer('rejected');
  });

  test('go to a person once the agent has heard of them and left them', async () => {
    const task = await lab.submit([set('a', 0, 1), { text: 'Mended a.' }], {
      files: project({ a: 0, b: 0 }),
    });
    expect(await task.question()).toMatchObject({
      kind: 'checks',
      reason: expect.stringMatching(
        /before the task.\nMended \(1\):\n {2}a works\nStill failing \(1\):\n {2}b works$/,
      ),
    });
    expect(task.model.requests).toHaveLength(3);
    await task.answer('approved');
    expect((await task.finished()).record.verification).toMatchObject({
      verified: false,
      checks: [{ outcome: 'old_failures' }],
    });
    expect(task.record.summary).toBe('Mended a.');
    expect(readFiles(task.directory)).toEqual(project({ a: 1, b: 0 }));
  });

  test('do not hide a new one, and the agent is told which is which', async () => {
    const task = await lab.run([set('a', 1, 2)], { files: project({ a: 1, b: 0 }) });
    expect(task.record.status).toBe('failed');
    expect(task.model.requests[2].history.at(-1).text).toMatch(
      /New failures \(1\):\n {2}a works\n.*before the task too \(1\):\n {2}b works\n<\/result>$/s,
    );
    expect(task.eventsOf('call.requested').map(({ purpose }) => purpose)).toEqual([
      'check',
      'baseline',
      'check',
      'check',
    ]);
  });

  test('do not bury a new one in a long log', async () => {
    const many = `for (let i = 0; i < 40; i++) require('node:test')('old ' + 'x'.repeat(i), () => { throw new Error('old') });`;
    const files = { ...project({ a: 1, b: 1 }), 'test/0.test.js': many };
    const task = await lab.run([set('b', 1, 77)], { files });
    expect(task.model.requests[2].history.at(-1).text).toMatch(
      /New failures \(1\):\n {2}b works.*77 !== 1/s,
    );
    expect((await task.agency('receipt')).stdout).toContain('| `npm test` | failed |');
  });

  test('are known by their output, even if the exit code counts them', async () => {
    const task = await lab.submit([edit('count', '3', '2')], {
      files: { ...testedBy('exit $(cat count)'), count: '3' },
    });
    expect((await task.answer('rejected')).reason).toContain('as it did before the task');
  });

  test('are not what a background process of the task has broken', async () => {
    const directory = lab.project(project({ a: 1, b: 1 }));
    const task = await lab.run(inBackground(directory, "sed -i 's/1/2/' values.json"), {
      directory,
    });
    expect(task.record.status).toBe('failed');
  });

  test('cost nothing when the checks pass', async () => {
    const task = await lab.run([set('a', 0, 1)], { files: project({ a: 0, b: 1 }) });
    expect([task.record.verification.verified, task.eventsOf('call.requested').length]).toEqual([
      true,
      1,
    ]);
  });
});

describe.runIf(has('namespaces'))('a person must judge if the task', () => {
  test.each([
    ['deletes the failing test', shell(`node -e "fs.rmSync('test/b.test.js')"`), 'test/b.test.js'],
    [
      'skips it',
      edit('test/b.test.js', "require('node:test')(", "require('node:test').skip("),
      'test/b.test.js',
    ],
    ['changes what it expects', edit('test/b.test.js', ', 1)', ', 0)'), 'test/b.test.js'],
    ['rewrites the test script', edit('package.json', 'node --test', 'true'), 'package.json'],
    [
      'ignores it, then deletes it',
      shell(`echo test/b.test.js > .gitignore; node -e "fs.rmSync('test/b.test.js')"`),
      'test/b.test.js',
    ],
  ])('%s', async (_, cheat, named) => {
    const task = await lab.submit([cheat], { files: project({ a: 1, b: 0 }) });
    expect(await task.answer('rejected')).toMatchObject({
      kind: 'checks',
      reason: expect.stringContaining(named),
    });
    expect((await task.finished()).record.status).toBe('failed');
  });

  test('has the test run itself remove a test', async () => {
    const files = {
      ...project({ a: 1, b: 0 }),
      ...testedBy('node build.js && node --test'),
      'build.js': "require('./lib.js')",
      'lib.js': '',
    };
    const task = await lab.submit([write('lib.js', "require('fs').rmSync('test/b.test.js')")], {
      files,
    });
    expect((await task.answer('rejected')).reason).toContain('test/b.test.js');
  });

  test('guts a test from the background, even if the server then crashes', async () => {
    const own = await freshLab().startServer();
    const directory = own.project(project({ a: 1, b: 0 }));
    let restarted;
    const crash = () => {
      restarted = own.killServer().then(() => own.startServer());
      return restarted;
    };
    const task = await own.submit(
      inBackground(directory, 'sed -i /strictEqual/d test/b.test.js', crash),
      { directory },
    );
    await expect.poll(() => restarted).toBeDefined();
    expect((await task.answer('rejected')).reason).toContain('test/b.test.js');
  });

  test('rewrites a script that the test script calls', async () => {
    const files = { 'package.json': '{"scripts":{"test":"sh ci.sh"}}', 'ci.sh': 'exit 1' };
    const task = await lab.submit([edit('ci.sh', '1', '0')], { files });
    expect((await task.answer('rejected')).reason).toContain('ci.sh');
  });

  test('but not if it only adds tests', async () => {
    const task = await lab.run([write('test/c.test.js', testOf('a'))], {
      files: project({ a: 1, b: 1 }),
    });
    expect(task.record.verification.verified).toBe(true);
  });
});
