import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { admits, admitsAddress, destinationOf } from '../../src/workspace/network/hosts.ts';
import { PROXY_PORT } from '../../src/workspace/network/loopback.ts';
import { listener } from '../support/listeners.js';
import { has } from '../support/needs.js';
import { machine } from '../support/shells.js';

describe('an approved host', () => {
  test.each([
    ['a.test', 'https://A.test./x', true],
    ['a.test', 'http://a.test', true],
    ['a.test', 'http://a.test:8080', false],
    ['a.test', 'http://b.a.test', false],
    ['a.test', 'http://a.test@b.test', false],
    ['a.test:8080', 'http://a.test:8080', true],
    ['a.test:8080', 'http://a.test', false],
    ['*.a.test', 'http://c.b.a.test', true],
    ['*.a.test', 'http://a.test', false],
    ['*.a.test', 'http://ba.test', false],
    ['*.0.1', 'http://127.0.0.1', false],
    ['[::1]:81', 'http://[0::1]:81', true],
  ])('%s, asked for %s, admits it: %s', (host, url, admitted) => {
    expect(admits([host], destinationOf(url))).toBe(admitted);
  });

  test.each([
    ['192.0.2.1', [], true],
    ['127.0.0.1', [], false],
    ['0.0.0.0', [], false],
    ['::1', [], false],
    ['::ffff:127.0.0.1', [], false],
    ['fe80::1', ['localhost'], false],
    ['169.254.7.7', ['localhost'], false],
    ['169.254.7.7', ['169.254.7.7'], true],
    ['127.0.0.1', ['127.0.0.1:81'], false],
    ['::1', ['localhost'], true],
  ])('that resolves to %s, with %j also approved, is reached: %s', (address, hosts, reached) => {
    expect(admitsAddress(['a.test', ...hosts], address, 443)).toBe(reached);
  });
});

describe.runIf(has('namespaces') && has('curl'))("the sandbox's proxy", () => {
  const OTHER_LOOPBACK = { host: '127.0.0.2', port: 0 };
  const WAYS = ['curl -fsS', 'curl -fsS --proxytunnel'];

  test.each(WAYS)('lets `%s` reach a host only while it is approved', async (get) => {
    const [wanted, other] = [await listener(), await listener()];
    const { run } = await machine().start();
    const hosts = [wanted.host];
    expect(await run(`${get} ${wanted.url}`, hosts)).toMatchObject({
      output: 'hello',
      blocked: [],
    });
    expect((await run(`${get} ${other.url}`, hosts)).blocked).toEqual([other.host]);
    expect((await run(`${get} --noproxy '' ${wanted.url}`)).blocked).toEqual(hosts);
    expect([wanted.connections(), other.connections()]).toEqual([1, 0]);
  });

  test.each(WAYS)('carries a large body both ways for `%s`', async (get) => {
    const echo = await listener((request, response) => request.pipe(response));
    const { run } = await machine().start();
    const command = `head -c 20000000 /dev/urandom > f; ${get} --data-binary @f ${echo.url} | cmp - f`;
    expect(await run(command, [echo.host])).toMatchObject({ code: 0 });
  });

  test.each(WAYS)(
    'cuts what `%s` has open when the command ends, unless the host stands',
    async (get) => {
      const endless = () => listener((_, response) => response.write('more'), OTHER_LOOPBACK);
      const [passing, standing] = [await endless(), await endless()];
      const { run, stop } = await machine().start({ hosts: [standing.host] });
      const fetching = [passing, standing].map(
        ({ url, port }) => `${get} -N ${url} > ${port} & until [ -s ${port} ]; do sleep 0.02; done`,
      );
      await run(fetching.join('\n'), [passing.host]);
      await expect.poll(passing.open).toBe(0);
      expect(standing.open()).toBe(1);
      await stop();
      await expect.poll(standing.open).toBe(0);
    },
  );

  test.each(WAYS)(
    "takes `%s` through the submitter's own proxy, whose login stays outside",
    async (get) => {
      const registry = await listener();
      const asked = [];
      const note = ({ url, headers }) => asked.push([url, headers['proxy-authorization']]);
      const upstream = await listener(
        (request, response) => note(request) && response.end('hello'),
      );
      upstream.server.on('connect', (request, socket) => {
        note(request);
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
        socket.pipe(connect(registry.port, '127.0.0.1')).pipe(socket);
      });
      const proxy = `http://me:MADE%2FUP@${upstream.host}`;
      const { run } = await machine().start({
        proxyEnv: { HTTP_PROXY: proxy, https_proxy: proxy },
      });

      expect((await run(`${get} http://registry.test/`, ['registry.test'])).output).toBe('hello');
      expect((await run(`${get} http://registry.test/`)).blocked).toEqual(['registry.test']);
      expect(asked).toEqual([
        [expect.stringContaining('registry.test'), `Basic ${btoa('me:MADE/UP')}`],
      ]);
      expect((await run('cat /proc/*/environ /proc/*/cmdline')).output).not.toContain('MADE');
    },
  );

  test.each(WAYS)('tells `%s` when an approved host does not answer', async (get) => {
    const gone = await listener();
    gone.server.close();
    const { run } = await machine().start();
    expect((await run(`${get} ${gone.url}`, [gone.host])).output).toContain('502');
  });

  test('survives nonsense, and reports only a few well-formed names', async () => {
    const odd = await listener((_, { socket }) => socket.end('HTTP/1.1 000 Odd\r\n\r\n'));
    const { run } = await machine().start();
    const requests = [
      'nonsense',
      'GET / HTTP/1.1',
      'GET http://[ HTTP/1.1',
      'CONNECT a$b.test:443 HTTP/1.1',
      `CONNECT ${'a'.repeat(300)}.test:443 HTTP/1.1`,
      `GET ${odd.url} HTTP/1.1`,
      ...Array.from({ length: 30 }, (_, index) => `CONNECT h${index}.test:443 HTTP/1.1`),
    ];
    const send = (line) =>
      `exec 5<>/dev/tcp/127.0.0.1/${PROXY_PORT}; printf '%s\\r\\nHost: a\\r\\n\\r\\n' '${line}' >&5; read <&5`;
    const { blocked } = await run(["trap '' PIPE", ...requests.map(send)].join('\n'), [odd.host]);
    expect(blocked).toEqual(Array.from({ length: 10 }, (_, index) => `h${index}.test`));
  });

  test("leaves the task's own loopback alone beside a standing host on the machine's", async () => {
    const standing = await listener();
    const { run } = await machine().start({ hosts: [standing.host] });
    const own = `node -e "http.createServer((_, r) => r.end('own')).listen(4567)" &`;
    const get = 'curl -fs --retry 9 --retry-connrefused';
    const { output } = await run(`${own} ${get} http://127.0.0.1:4567 ${standing.url}`);
    expect(output).toBe('ownhello');
  });

  test('forwards a service by address and by name, and only its port', async () => {
    const [database, other] = [await listener(undefined, OTHER_LOOPBACK), await listener()];
    const services = [{ name: 'db', port: database.port, host: '127.0.0.2' }];
    const { succeeding } = await machine().start({ services });
    const reaching = ['127.0.0.1', 'localhost'].map((name) => `curl -f ${name}:${database.port}`);
    expect(await succeeding([...reaching, `curl -f ${other.url}`])).toEqual(reaching);
  });

  test('lets a service answer a client that has finished sending', async () => {
    const server = createServer({ allowHalfOpen: true }, (socket) =>
      socket.resume().on('end', () => setTimeout(() => socket.end('late'), 50)),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const { port } = server.address();
    const { run } = await machine().start({ services: [{ name: 'db', port }] });
    const { output } = await run(`node -e "net.connect(${port}).end('ask').pipe(process.stdout)"`);
    expect(output).toBe('late');
  });

  test('listens for a service below port 1024', async () => {
    const { run } = await machine().start({ services: [{ name: 'web', port: 80 }] });
    expect((await run('cat /proc/net/tcp')).output).toContain('0100007F:0050');
  });
});
