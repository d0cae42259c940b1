import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configured, sharedLab } from '../support/lab.js';
import { listener, registry } from '../support/listeners.js';
import { has } from '../support/needs.js';
import { shell } from '../support/scripted-model.js';
import { EXAMPLES } from '../support/toolchains.js';

const lab = sharedLab();
const INSTALLED = 'node_modules/answer/index.js';

/** A registry of one package, and the files of a project that names it. */
async function npmRegistry(makeServer) {
  const mirror = await registry((path) => files[path], makeServer);
  const url = makeServer ? `https://localhost:${mirror.port}` : mirror.url;
  const files = EXAMPLES.npm.published('answer', url);
  return { ...mirror, files: { 'package.json': '{}', '.npmrc': `registry=${url}` } };
}

/** A script, in which the policy does not see what is fetched. */
const fetching = (url) => ({ 'fetch.sh': `curl -fsS --noproxy '' ${url}` });

describe.runIf(has('namespaces') && has('npm') && has('curl'))('a host', () => {
  test('is reached only after a yes, only by that command, and opens no other', async () => {
    const [mirror, other] = [await npmRegistry(), await listener()];
    const files = {
      ...mirror.files,
      ...fetching('$(cat urls)'),
      urls: `${other.url} ${mirror.url}/late`,
    };
    const script = [shell('npm install answer; sh fetch.sh'), shell('sh fetch.sh')];
    const task = await lab.submit(script, { files });

    expect((await task.question()).hosts).toEqual([mirror.host]);
    expect(mirror.connections()).toBe(0);
    await task.answer('approved');
    await task.finished();

    expect(task.file(INSTALLED)).toContain('42');
    expect(task.results.map(({ blocked }) => blocked.hosts)).toEqual([
      [other.host],
      [other.host, mirror.host],
    ]);
    expect(mirror.asked.filter((path) => path === 'late')).toHaveLength(1);
    expect(other.connections()).toBe(0);
  });

  test('is not reached after a no, not even by a script', async () => {
    const mirror = await npmRegistry();
    const files = { ...mirror.files, ...fetching(mirror.url) };
    const task = await lab.submit([shell('npm install answer'), shell('sh fetch.sh')], { files });
    await task.answer('rejected');
    await task.finished();
    expect(task.results.map(({ status }) => status)).toEqual(['refused', 'error']);
    expect(mirror.connections()).toBe(0);
  });

  test('that a script was kept from is asked for when the script is run again', async () => {
    const wanted = await listener(undefined, { host: '127.0.0.2', port: 0 });
    const twice = [shell('sh fetch.sh'), shell('sh fetch.sh')];
    const task = await lab.submit(twice, { files: fetching(wanted.url) });
    expect((await task.question()).hosts).toEqual([wanted.host]);
    await task.answer('approved');
    const [refused, allowed] = (await task.finished()).results;
    expect([refused.output, allowed.output]).toEqual([
      expect.stringContaining(wanted.host),
      expect.stringContaining('hello'),
    ]);
    expect(wanted.connections()).toBe(1);
  });

  test("in a project's config is open once the project is trusted", async () => {
    const wanted = await listener(undefined, { host: '127.0.0.2', port: 0 });
    const directory = lab.project({
      ...configured({ hosts: [wanted.host] }),
      ...fetching(wanted.url),
    });
    const status = async () =>
      (await lab.run([shell('sh fetch.sh')], { directory })).results[0].status;
    expect(await status()).toBe('error');
    await lab.agency(['trust'], { cwd: directory });
    expect(await status()).toBe('ok');
    expect(wanted.connections()).toBe(1);
  });

  test.runIf(has('openssl'))("is reached over TLS, with the submitter's certificates", async () => {
    const cwd = lab.project();
    const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test';
    const names = ['-addext', 'subjectAltName=DNS:localhost'];
    execFileSync('openssl', [...request.split(' '), ...names], { cwd, stdio: 'pipe' });
    const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name)));
    const { files } = await npmRegistry((answer) => createServer({ key, cert }, answer));

    const env = { npm_config_cafile: join(cwd, 'cert') };
    const task = await lab.submit([shell('npm install answer')], { files, env });
    await task.answer('approved');
    expect((await task.finished()).file(INSTALLED)).toContain('42');
  });
});
