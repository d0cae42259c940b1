import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Client } from '../../src/client/client.ts';
import { httpTransport } from '../../src/client/http-transport.ts';
import { sha256 } from '../../src/store/hashes.ts';
import { openSqlite } from '../../src/store/sqlite.ts';
import { configured, freshLab, providerOf, sharedLab, testedBy } from '../support/lab.js';
import { has } from '../support/needs.js';
import { call, edit, read, shell, write } from '../support/scripted-model.js';

const lab = sharedLab();

const PASSWORD = ['Zq7', 'vL2p', 'Xw9R', 'k4Tn'].join('');
const TOKEN = ['ghp', 'aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5'].join('_');

describe.runIf(has('namespaces'))('the audit trail', () => {
  test('has every call, answer and administrative change', async () => {
    const script = [read('f'), call('teleport', {}), shell(`odd-tool ${TOKEN}`), shell('odd-tool')];
    const task = await lab.submit(script, { files: { ...testedBy('true'), f: 'x' } });
    expect((await task.answer('approved')).patterns).toBeUndefined();
    await task.answer('approved', undefined, true);
    await task.finished();
    await lab.agency(['token', 'create', '--name', 'ci']);

    const { user, session_id } = task.record;
    const entries = (await task.agency('audit', '--json')).json;
    expect(entries).toMatchObject([
      {
        ...{
          user,
          session_id,
          agent: 'coder',
          role: 'executor',
          step: 'code',
          trigger: 'api model',
        },
        ...{
          tool: 'read_file',
          arguments: '{"path":"f"}',
          result_hash: sha256('x'),
          event_seq: task.results[0].seq,
        },
      },
      { tool: 'teleport', status: 'refused' },
      { action: 'approval.resolved', status: 'approved', user },
      { tool: 'run_command', arguments: expect.stringContaining('odd-tool [secret:') },
      { action: 'approval.resolved' },
      { tool: 'run_command' },
      { tool: 'run_command', step: 'test', trigger: 'api check' },
    ]);
    const { stdout } = await lab.agency(['audit', 'export']);
    expect(stdout).toMatch(/grant\.create.*token\.create[^\n]*ci/s);
    expect(stdout).not.toContain(TOKEN);
  });
});

describe('audit verify', () => {
  async function afterTampering(tamper) {
    const own = await freshLab().startServer();
    await own.run([write('a', ''), write('b', ''), write('c', '')]);
    const head = (await own.agency(['audit', 'head'])).stdout;
    expect((await own.agency(['audit', 'verify', '--head', head])).code).toBe(0);

    await own.agency(['server', 'stop']);
    const db = await openSqlite(join(own.state, 'agency.db'));
    await tamper(db).execute();
    await db.destroy();
    return own.agency(['audit', 'verify', '--head', head]);
  }
  const rewrite = (change) => (db) => db.updateTable('audit').set(change).where('seq', '=', 3);

  test.each([
    [
      'an altered entry',
      rewrite(({ fn, val }) => ({
        content: fn('replace', ['content', val('coder'), val('other')]),
      })),
      'Entry 3 was altered',
    ],
    ['a garbled entry', rewrite({ content: '{' }), 'Entry 3 was altered'],
    ['a removed entry', (db) => db.deleteFrom('audit').where('seq', '=', 2), 'Entry 2 is missing'],
    ['a cut end', (db) => db.deleteFrom('audit').where('seq', '>', 2), 'cut or rewritten'],
  ])('finds %s', async (_, tamper, fault) => {
    expect(await afterTampering(tamper)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining(fault),
    });
  });

  test('checks an export, however its lines end', async () => {
    await lab.run([write('中文 \u202e', '\0')]);
    const file = join(lab.home, 'audit.jsonl');
    writeFileSync(
      file,
      `\ufeff${(await lab.agency(['audit', 'export'])).stdout.replaceAll('\n', '\r\n\r\n')}`,
    );
    expect((await lab.agency(['audit', 'verify', '--file', file])).code).toBe(0);
    writeFileSync(file, readFileSync(file, 'utf8').replace('中文', 'x'));
    expect((await lab.agency(['audit', 'verify', '--file', file])).code).toBe(1);
  });
});

describe.runIf(has('namespaces'))('secrets', () => {
  const files = { '.env': `DB_PASSWORD=${PASSWORD}\r\nPORT=1\r\n`, 'ci.yml': `token: ${TOKEN}\n` };
  const seenOf = async (task) =>
    JSON.stringify([
      task.events,
      task.model.requests.map(({ raw }) => raw),
      await lab.client.call('audit.list', {}),
    ]);

  test('reach neither the model, the log nor the audit trail', async () => {
    const script = [
      shell('cut -d= -f2 .env; seq 5000; cat ci.yml'),
      call('read_log', { ref: 'log2', pattern: PASSWORD.slice(0, 6) }),
      read('.env'),
      read('ci.yml'),
      edit('.env', 'DB_PASSWORD=wrong\nPORT=1', 'x'),
    ];
    const task = await lab.run(script, {
      files,
      goal: `Is ${PASSWORD} right?`,
      attachment: `sent ${TOKEN}`,
    });
    expect(await seenOf(task)).not.toMatch(new RegExp(`${PASSWORD}|${TOKEN}`));
    expect(task.results[1].output).toContain('No line matches');
    const [placeholder] = /\[secret:\w+\]/.exec(task.results[2].output);
    expect([task.results[0].output, task.record.title]).toEqual([
      expect.stringContaining(placeholder),
      `Is ${placeholder} right?`,
    ]);
  });

  test('stay in their file when it is rewritten, and go to no other', async () => {
    const script = [
      read('.env'),
      ({ results }) => write('.env', `NEW=1\n${results[0]}\n`),
      ({ results }) => write('copy', results[0]),
      ({ results }) => shell(`echo '${results[0]}' > .env`),
      edit('.env', 'PORT=1', 'PORT=2'),
    ];
    const task = await lab.run(script, { files });
    expect(task.results.map(({ status }) => status)).toEqual([
      'ok',
      'ok',
      'error',
      'refused',
      'ok',
    ]);
    expect([task.file('.env'), task.file('copy')]).toEqual([
      `NEW=1\r\nDB_PASSWORD=${PASSWORD}\r\nPORT=2\r\n`,
      undefined,
    ]);
    await task.agency('undo', '--yes');
    expect(task.file('.env')).toBe(files['.env']);
  });

  test('that the agent has made up itself do not stand in the way of its edits', async () => {
    const line = `token = '${TOKEN}'`;
    const task = await lab.run([
      write('fixture.py', line),
      edit('fixture.py', line, `${line} # fake`),
    ]);
    expect(task.file('fixture.py')).toBe(`${line} # fake`);
  });

  test("in a check's command reach only the command", async () => {
    const check = `echo postgres://app:${PASSWORD}@localhost/db > seen`;
    const task = await lab.run([], { files: testedBy(check) });
    expect(await seenOf(task)).not.toContain(PASSWORD);
    expect(task.file('seen')).toContain(PASSWORD);
  });

  test("are in the user's diff, but not in a reader's", async () => {
    const task = await lab.run([edit('.env', 'PORT=1', 'PORT=2')], { files });
    const { token } = await lab.client.call('token.create', { role: 'reader' });
    const reader = new Client(httpTransport({ ...lab.address, token }));
    expect((await task.call('task.diff')).patch).toContain(PASSWORD);
    expect((await reader.call('task.diff', { task_id: task.id })).patch).not.toContain(PASSWORD);
    await expect(reader.call('task.files', { task_id: task.id })).rejects.toThrow('editor role');
  });

  test("include the task's own key and the variables that it is passed", async () => {
    const [key, passed] = [`own-${PASSWORD}`, `${PASSWORD}-passed`];
    const directory = lab.project({ ...configured({ pass_env: ['SEED'] }), notes: key });
    await lab.agency(['trust'], { cwd: directory });
    const model = await lab.model([read('notes'), shell('echo $SEED; echo $SEED > seen')]);
    const providers = { lab: { ...providerOf(model), api_key_env: 'LAB_KEY' } };
    const task = await lab.run([], { directory, providers, env: { LAB_KEY: key, SEED: passed } });
    expect(await seenOf({ ...task, model })).not.toContain(PASSWORD);
    expect(task.file('seen')).toBe(`${passed}\n`);
  });
});
