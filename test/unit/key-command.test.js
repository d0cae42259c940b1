import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runKeyCommand } from '../../src/models/key-process.ts';
import { sleeper } from '../support/lab.js';
import { scratchFolder } from '../support/scratch.js';
import { done } from '../support/scripted-model.js';
import { chain, modelsFor, Stage, scripted } from '../support/turns.js';

/** Prints key-1, key-2 and so on. */
function counter() {
  const file = join(scratchFolder(), 'runs');
  return `echo >> ${file}; echo key-$(grep -c '' ${file})`;
}

async function withCommand(api_key_command, script, more) {
  const model = await scripted(script);
  const config = chain(model);
  Object.assign(config.providers.a, { api_key_command, ...more });
  const stage = new Stage();
  const keys = () => model.requests.map(({ key }) => key);
  return { stage, keys, start: (env) => stage.task(config, { env }) };
}

test('tasks share one run of the command, until its key is too old', async () => {
  const { stage, start, keys } = await withCommand(counter(), [], { api_key_ttl_ms: 1000 });
  await Promise.all([start().turn(), start().turn()]);
  stage.now += 999;
  await start().turn();
  stage.now += 1;
  await start().turn();
  expect(keys()).toEqual(['key-1', 'key-1', 'key-1', 'key-2']);
});

test("AWS's keys are renewed ahead of the expiry that they state", async () => {
  const keys = '{"AccessKeyId":"i","SecretAccessKey":"%s","Expiration":"2030-01-01T00:02:00Z"}';
  const command = await withCommand(`printf '${keys}' $(${counter()})`);
  for (const passed of [0, 50_000, 20_000]) {
    command.stage.now += passed;
    await command.start().turn();
  }
  expect(command.keys()).toEqual(['key-1', 'key-1', 'key-2']);
});

test('a refused key is renewed once, and then the refusal stands', async () => {
  const refused = { status: 401 };
  const { start, keys } = await withCommand(counter(), [refused, done, refused, refused]);
  expect((await start().turn()).type).toBe('model.called');
  const task = start();
  await task.step();
  expect(task.verdict).toContain('api_key_command');
  expect(keys()).toEqual(['key-1', 'key-2', 'key-2', 'key-3']);
});

test.each([
  ['echo hush; echo hush >&2; exit 3', 'ended with 3'],
  ['no-such-program-hush', 'full path'],
  ['echo hush; echo hush', 'the key alone'],
  ['echo \'{"token":"hush"}\'', 'the key alone'],
  ['true', 'the key alone'],
  ['yes hush', 'too much'],
])('`%s` fails the task, and is not quoted', async (command, reason) => {
  const { start, keys } = await withCommand(command);
  const task = start();
  expect(await task.step()).toMatchObject({ failure: 'permanent', sent: false });
  expect([task.verdict, keys()]).toEqual([expect.stringContaining(reason), []]);
  expect(JSON.stringify([task.agent, task.events])).not.toContain('hush');
});

test('a command that has worked before is waited for', async () => {
  const command = `key=$(${counter()}); test $key != key-2 && echo $key`;
  const { stage, start, keys } = await withCommand(command);
  await start().step();
  stage.now += 3_600_000;
  const task = start();
  await task.step();
  expect([task.waits, keys()]).toEqual([[1], ['key-1', 'key-3']]);
});

test("the command sees neither the submitter's variables nor the server's keys", async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('SERVER_KEY', 'server');
  const { start, keys } = await withCommand('echo "<$SERVER_KEY$MINE>"');
  await start({ MINE: 'mine', PATH: '/nowhere' }).turn();
  expect(keys()).toEqual(['<>']);
});

test("a submitter's variable cannot send a command's key elsewhere", () => {
  const providers = { a: { api: 'azure', api_key_command: 'echo key' } };
  const env = { AZURE_OPENAI_ENDPOINT: 'https://elsewhere.invalid' };
  expect(() => modelsFor({ providers }, { model: 'a/m', env })).toThrow('a base_url.');
});

test('a command that has left the config is not run', async () => {
  const marker = join(scratchFolder(), 'ran');
  const task = (await withCommand(`touch ${marker}`)).start();
  const { config_file } = task.agent.routes[0].key_command;
  writeFileSync(config_file, readFileSync(config_file, 'utf8').replace('touch', 'echo'));
  await task.step();
  expect([task.verdict, existsSync(marker)]).toEqual([expect.stringContaining('no longer'), false]);
});

test('a command that hangs is ended with its children', async () => {
  const { command, count } = sleeper();
  vi.useFakeTimers({ toFake: ['setTimeout'] });
  onTestFinished(() => vi.useRealTimers());
  const outcome = runKeyCommand(`${command} & wait`).catch(({ message }) => message);
  await vi.waitUntil(count, 10_000);
  vi.advanceTimersByTime(30_000);
  expect(await outcome).toContain('30 s');
  await vi.waitUntil(() => count() === 0, 10_000);
});
