import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, onTestFinished, test } from 'vitest';
import WebSocket from 'ws';
import { Client } from '../../src/client/client.ts';
import { httpTransport } from '../../src/client/http-transport.ts';
import { TaskEvent } from '../../src/protocol/events.ts';
import { METHODS } from '../../src/protocol/methods.ts';
import { freshLab, never, sharedLab } from '../support/lab.js';
import { look, read, write } from '../support/scripted-model.js';

const lab = sharedLab();
const bearer = (token = lab.address.token) => ({ authorization: `Bearer ${token}` });
const rpc = (method, params, id = 1) => ({ jsonrpc: '2.0', id, method, params });

function send(path, headers, body, { url } = lab.address) {
  const method = body === undefined ? 'GET' : 'POST';
  return new Promise((resolve, reject) =>
    request(url + path, { method, headers, agent: false }, resolve)
      .on('error', reject)
      .end(body),
  );
}

async function post(message) {
  const response = await send(
    '/rpc',
    bearer(),
    typeof message === 'string' ? message : JSON.stringify(message),
  );
  return JSON.parse((await text(response)) || 'null');
}

async function openSocket(headers = bearer()) {
  const socket = new WebSocket(`${lab.address.url}/ws`, { headers });
  const messages = [];
  socket.on('message', (data) => messages.push(JSON.parse(data)));
  await once(socket, 'open');
  onTestFinished(() => socket.close());
  return { socket, messages, send: (message) => socket.send(JSON.stringify(message)) };
}

describe('access', () => {
  test.each([
    ['no token', () => ({}), 401],
    ['a wrong token', () => bearer('agency_wrong'), 401],
    ['a foreign Origin', () => ({ ...bearer(), origin: 'https://example.invalid' }), 403],
    [
      'the Origin of another local port',
      () => ({ ...bearer(), origin: 'http://127.0.0.1:1' }),
      403,
    ],
    ['a foreign Host', () => ({ ...bearer(), host: 'example.invalid' }), 403],
  ])('is refused with %s, on every path', async (_, headers, status) => {
    const responses = await Promise.all([
      send('/rpc', headers(), '{}'),
      send('/tasks/ab/events', headers()),
      send('/healthz', headers()),
    ]);
    expect(responses.map((response) => response.resume().statusCode)).toEqual([
      status,
      status,
      status,
    ]);
    await expect(openSocket(headers())).rejects.toThrow(String(status));
  });

  test("is given with a token from the server's own origin", async () => {
    const { stdout } = await lab.agency(['token', 'create']);
    const response = await send('/healthz', { ...bearer(stdout.trim()), origin: lab.address.url });
    expect([response.statusCode, await text(response)]).toEqual([200, '{"ok":true}']);
  });

  test("is bounded by the token's role", async () => {
    const { token } = await lab.client.call('token.create', { role: 'reader' });
    const reader = new Client(httpTransport({ ...lab.address, token }));
    const task = await lab.submit([write('../outside', 'x')]);
    await task.question();

    const forbidden = { kind: 'forbidden' };
    await expect(reader.call('token.create', {})).rejects.toMatchObject(forbidden);
    await expect(
      reader.call('approval.resolve', { id: task.id, decision: 'approved' }),
    ).rejects.toMatchObject(forbidden);
    await expect(reader.call('task.cancel', { task_id: task.id })).rejects.toMatchObject(forbidden);
    await expect(reader.call('task.create', { goal: 'x', role: 'editor' })).rejects.toMatchObject(
      forbidden,
    );
    expect((await lab.agency(['reject', task.id])).code).toBe(0);
  });

  test('ends with a revoked token, on open connections too', async () => {
    const { token, token_id } = await lab.client.call('token.create', {});
    const { socket } = await openSocket(bearer(token));
    await Promise.all([
      once(socket, 'close'),
      lab.agency(['token', 'revoke', token_id.slice(0, 8)]),
    ]);
    expect((await send('/healthz', bearer(token))).resume().statusCode).toBe(401);
  });

  test('is limited in size', async () => {
    const response = await send('/rpc', { ...bearer(), 'content-length': 40_000_000 }, '');
    expect(response.resume().statusCode).toBe(413);
  });

  test("lets no task work where the server's own secrets are", async () => {
    for (const directory of [
      '/',
      '/proc/self',
      lab.state,
      'relative',
      join(lab.folder, 'missing'),
    ]) {
      await expect(lab.submit([], { directory })).rejects.toMatchObject({ kind: 'invalid' });
    }
  });

  test("keeps the server's state private", () => {
    const modeOf = (name) => statSync(join(lab.state, name)).mode & 0o777;
    expect(['server.json', 'agency.db', 'agency.db-wal'].map(modeOf)).toEqual([
      0o600, 0o600, 0o600,
    ]);
  });
});

describe('JSON-RPC', () => {
  test("answers faults with the standard's codes", async () => {
    const faults = [
      '{',
      '[]',
      { id: 1 },
      rpc('toString'),
      rpc('task.get', { task_id: "' or 1" }),
      rpc('task.list', { limt: 1 }),
    ];
    const codes = await Promise.all(
      faults.map(async (message) => (await post(message)).error.code),
    );
    expect(codes).toEqual([-32700, -32600, -32600, -32601, -32602, -32602]);
  });

  test('takes batches and notifications', async () => {
    const notification = { jsonrpc: '2.0', method: 'server.status' };
    expect(await post(notification)).toBeNull();
    expect(
      await post([rpc('server.status', {}, 'a'), notification, rpc('nope', {}, 2)]),
    ).toMatchObject([
      { id: 'a', result: { pid: lab.address.pid } },
      { id: 2, error: {} },
    ]);
  });

  test('gives what the published schemas say', async () => {
    const task = await lab.run([
      read('.'),
      { status: 500, headers: { 'retry-after': 0 } },
      write('f', '\0\ud800'),
    ]);
    for (const event of task.events) expect(TaskEvent.parse(event)).toEqual(event);
    for (const method of ['task.get', 'task.diff', 'task.cancel']) {
      const result = await task.call(method);
      expect(METHODS[method].output.parse(result)).toEqual(result);
    }
  });

  test('over a WebSocket has the same methods, and subscriptions with live text', async () => {
    let speak;
    const task = await lab.submit([
      () =>
        new Promise((resolve) => {
          speak = () => resolve({ text: 'Hello there.', chunks: 3 });
        }),
    ]);
    const { send, messages } = await openSocket();
    send(rpc('task.subscribe', { task_id: task.id, after: 1 }));
    await expect.poll(() => speak && messages.at(-1)?.params?.type).toBe('agent.prompted');
    speak();
    await expect.poll(() => messages.at(-1).params.type).toBe('task.succeeded');

    const items = messages.flatMap(({ params }) => params ?? []);
    expect(items.filter(({ seq }) => seq)).toEqual((await task.finished()).events.slice(1));
    expect(
      items
        .filter(({ seq }) => !seq)
        .map(({ text }) => text)
        .join(''),
    ).toBe('Hello there.');
    send(rpc('task.get', { task_id: task.id }, 'last'));
    await expect
      .poll(() => messages.at(-1))
      .toEqual({ jsonrpc: '2.0', id: 'last', result: task.record });
  });
});

describe('event streams', () => {
  const idsIn = (stream) => [...stream.matchAll(/^id: (\d+)$/gm)].map(([, id]) => Number(id));

  test('go on after Last-Event-ID, once and in order', async () => {
    const task = await lab.run(Array(6).fill(read('.')));
    const from = (id) => send(`/tasks/${task.id}/events`, { ...bearer(), 'last-event-id': id });
    expect(task.events.length).toBeGreaterThan(30);
    expect(idsIn(await text(await from(10)))).toEqual(task.events.slice(10).map(({ seq }) => seq));
    expect((await from(task.events.length)).resume().statusCode).toBe(204);
    expect((await from('x')).resume().statusCode).toBe(400);
  });

  test('are the same for clients that attach at any time, and add no driver', async () => {
    const watchers = [];
    const task = await lab.submit(async ({ results }) => {
      await expect.poll(() => task).toBeDefined();
      if (results.length % 10 === 0)
        watchers.push(send(`/tasks/${task.id}/events`, bearer()).then(text));
      return results.length < 60 ? look(results.length) : { text: 'Done.' };
    });
    await task.finished();
    for (const stream of await Promise.all(watchers))
      expect(idsIn(stream)).toEqual(task.events.map(({ seq }) => seq));
    expect(task.model.requests).toHaveLength(61);
  });

  test('store a long answer once, however many chunks it came in', async () => {
    const own = await freshLab().startServer();
    const stored = async () => {
      await own.agency(['server', 'stop']);
      const files = readdirSync(own.state).filter((name) => name.startsWith('agency.db'));
      return files.reduce((sum, name) => sum + statSync(join(own.state, name)).size, 0);
    };
    const before = await stored();
    await own.useModel([{ text: '0123456789'.repeat(100_000), chunks: 10_000 }]);
    const { stdout } = await own.agency(['ask', 'Talk.']);
    expect(stdout.trim()).toBe('0123456789'.repeat(100_000));
    expect((await stored()) - before).toBeLessThan(1_300_000);
  });

  test.runIf(process.platform === 'linux')(
    'that are abandoned or never read cost nothing lasting',
    async () => {
      const own = await freshLab().startServer();
      const { pid, token } = own.address;
      const descriptors = () => readdirSync(`/proc/${pid}/fd`).length;
      const megabytes = () =>
        /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
      const task = await own.submit([never]);
      const open = () => send(`/tasks/${task.id}/events`, bearer(token), undefined, own.address);
      const abandon = async () => {
        for (let batch = 0; batch < 20; batch++) {
          for (const stream of await Promise.all(Array.from({ length: 50 }, open)))
            stream.destroy();
        }
      };

      const unread = await open();
      await abandon();
      const [fewest, memory] = [descriptors() + 50, megabytes()];
      await abandon();
      await expect.poll(descriptors).toBeLessThan(Math.min(fewest, 80));
      expect(megabytes() - memory).toBeLessThan(40);
      await task.call('task.cancel');
      expect(await text(unread)).toContain('task.cancelled');
    },
  );
});
