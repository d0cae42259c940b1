import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { never, sharedLab } from '../support/lab.js';
import { has } from '../support/needs.js';

const lab = sharedLab();

async function secureModel(script) {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(lab.project(), name));
  const names = 'subjectAltName=DNS:models.invalid,IP:127.0.0.1';
  const request = [
    'req',
    '-x509',
    '-newkey',
    'rsa:2048',
    '-nodes',
    '-subj',
    '/CN=test',
    '-addext',
    names,
  ];
  execFileSync('openssl', [...request, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const identity = { key: readFileSync(key), cert: readFileSync(cert) };
  return {
    cert,
    model: await lab.model(script, (handler) => createSecureServer(identity, handler)),
  };
}

const runAt = (base_url, env) =>
  lab.run([], { providers: { lab: { api: 'openai-chat', base_url } }, env });

describe.runIf(has('openssl'))("a submitter's network settings", () => {
  test('extra certificates are trusted for that task alone', async () => {
    const { cert, model } = await secureModel();
    const url = `https://127.0.0.1:${model.port}/v1`;
    expect((await runAt(url, { NODE_EXTRA_CA_CERTS: cert })).record.status).toBe('succeeded');
    expect((await runAt(url)).record).toMatchObject({
      status: 'failed',
      summary: expect.stringContaining('NODE_EXTRA_CA_CERTS'),
    });
  });

  test('are waited for, like a key, when a restart has lost them', async () => {
    const { cert, model } = await secureModel([never]);
    const env = { NODE_EXTRA_CA_CERTS: cert };
    const providers = {
      lab: { api: 'openai-chat', base_url: `https://127.0.0.1:${model.port}/v1` },
    };
    const task = await lab.submit([], { providers, env });
    await expect.poll(() => model.requests).toHaveLength(1);
    await lab.killServer();
    await lab.startServer();
    expect((await task.question()).reason).toContain('NODE_EXTRA_CA_CERTS is missing');
    expect((await lab.agency(['watch', task.id], { env })).code).toBe(0);
  });

  test('HTTPS_PROXY carries the call, and its password is not stored', async () => {
    const { cert, model } = await secureModel();
    const tunnels = [];
    const proxy = createServer().on('connect', (request, socket) => {
      tunnels.push([request.url, atob(request.headers['proxy-authorization'].split(' ')[1])]);
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket
        .pipe(connect(model.port, '127.0.0.1').on('error', () => {}))
        .pipe(socket)
        .on('error', () => {});
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close());

    const HTTPS_PROXY = `http://me:made-up@127.0.0.1:${proxy.address().port}`;
    const task = await runAt('https://models.invalid/v1', {
      HTTPS_PROXY,
      NODE_EXTRA_CA_CERTS: cert,
    });
    expect(task.record.status).toBe('succeeded');
    expect(tunnels).toEqual([['models.invalid:443', 'me:made-up']]);
    expect(JSON.stringify(task.events)).not.toContain('made-up');
  });
});
