import { createHmac, hash } from 'node:crypto';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { secretsOf } from '../../src/orchestration/keyring.ts';
import { read, write } from '../support/scripted-model.js';
import { modelsFor, Stage, scripted } from '../support/turns.js';

const CLAUDE = 'us.anthropic.claude-haiku-4-5-20251001-v1:0';
const VERTEX = '/v1/projects/acme/locations/global/publishers';
const ROUTES = [
  ['bedrock', CLAUDE, `/model/${encodeURIComponent(CLAUDE)}/invoke-with-response-stream`],
  ['bedrock', 'zai.glm-5', '/model/zai.glm-5/converse-stream'],
  ['vertex', 'claude-sonnet-5-6', `${VERTEX}/anthropic/models/claude-sonnet-5-6:streamRawPredict`],
  [
    'vertex',
    'gemini-4-argon',
    `${VERTEX}/google/models/gemini-4-argon:streamGenerateContent?alt=sse`,
  ],
  ['azure', 'gpt-6.2-sol', '/openai/v1/responses'],
];
const AWS_KEYS = { AWS_ACCESS_KEY_ID: 'AKIDMADEUP', AWS_SECRET_ACCESS_KEY: 'made-up-secret' };

async function taskOn(api, name, script, { env, ...more } = {}) {
  const model = await scripted(script);
  const cloud = { api, base_url: model.url, region: 'global', project: 'acme', ...more };
  const config = { providers: { cloud }, models: { default: `cloud/${name}` } };
  return { task: new Stage().task(config, { env }), requests: model.requests };
}

function giveTheServerKeys() {
  onTestFinished(() => vi.unstubAllEnvs());
  const names = ['AWS_BEARER_TOKEN_BEDROCK', 'AWS_SESSION_TOKEN', 'OPENAI_API_KEY'];
  for (const name of [...names, ...Object.keys(AWS_KEYS)]) vi.stubEnv(name, 'the-servers');
}

describe.each(ROUTES)('%s/%s', (api, name, url) => {
  test('streams, replays signed reasoning with parallel calls, and is priced', async () => {
    const calls = [...read('a').calls, ...read('b').calls];
    const usage = { input: 100, cached: 900, output: 20 };
    const first = {
      reasoning: 'Hm.',
      signature: 'c2ln',
      text: 'Look 看.',
      chunks: 3,
      calls,
      usage,
    };
    const options = { api_key_env: 'KEY', env: { KEY: 'made-up' } };
    const { task, requests } = await taskOn(api, name, [first], options);
    const pieces = [];
    const called = await task.turn({ onText: (text) => pieces.push(text) });
    await task.turn();

    expect([pieces, task.failures]).toEqual([['Loo', 'k 看', '.'], []]);
    expect(called.usage).toMatchObject({ input_tokens: 100, cache_read_tokens: 900 });
    expect(called.usage.cost_usd).toBeGreaterThan(0);
    expect(requests[1]).toMatchObject({ url, key: 'made-up', results: ['x', 'x'] });
    expect(requests[1].history.flatMap(({ signatures }) => signatures ?? [])).toContain('c2ln');
  });

  test('has its failures classed', async () => {
    const half = write('half', 'x');
    const { task } = await taskOn(api, name, [
      { status: 429, headers: { 'retry-after': 3 } },
      { ...half, breaks: 'end' },
      { ...half, breaks: 'stall' },
      { status: 400, error: 'Too long' },
    ]);
    await task.step({ patienceMs: 500 });
    const kinds = task.failures.map(({ failure }) => failure);
    expect(kinds).toEqual(['transient', 'transient', 'timeout', 'permanent']);
    expect([task.waits[0], task.verdict]).toEqual([3, expect.stringContaining('Too long')]);
  });

  test("gets custom headers, and none of the server's keys", async () => {
    giveTheServerKeys();
    const headers = { 'X-Team': 'core', 'X-Gateway-Key': { env: 'GATEWAY' } };
    const { task, requests } = await taskOn(api, name, [], { headers, env: { GATEWAY: 'sesame' } });
    await task.turn();
    expect(requests[0].headers).toMatchObject({ 'x-team': 'core', 'x-gateway-key': 'sesame' });
    expect(JSON.stringify(requests[0].headers)).not.toContain('the-servers');
    expect(JSON.stringify(task.agent)).not.toContain('sesame');
  });
});

test.each([
  ['bedrock', CLAUDE, 'bedrock-2023-05-31'],
  ['vertex', 'claude-sonnet-5-6', 'vertex-2023-10-16'],
])('Claude on %s is told the version and asked to cache', async (api, name, version) => {
  const { task, requests } = await taskOn(api, name);
  await task.turn();
  const [{ body, raw }] = requests;
  expect([body.anthropic_version, body.model]).toEqual([version, undefined]);
  expect(raw).toContain('cache_control');
});

describe.each([CLAUDE, 'zai.glm-5'])('Bedrock, for %s,', (name) => {
  /** Signature Version 4, as AWS works it out from the request that arrives. */
  function signatureOf({ url, headers, raw }, scope, signed) {
    const hmac = (key, text) => createHmac('sha256', key).update(text).digest();
    const lines = signed.split(';').map((header) => `${header}:${headers[header]}\n`);
    const path = url.split('/').map(encodeURIComponent).join('/');
    const request = ['POST', path, '', lines.join(''), signed, hash('sha256', raw)].join('\n');
    const text = ['AWS4-HMAC-SHA256', headers['x-amz-date'], scope, hash('sha256', request)];
    const key = scope.split('/').reduce(hmac, `AWS4${AWS_KEYS.AWS_SECRET_ACCESS_KEY}`);
    return hmac(key, text.join('\n')).toString('hex');
  }

  const printed = {
    AccessKeyId: 'AKIDMADEUP',
    SecretAccessKey: 'made-up-secret',
    SessionToken: 's',
  };

  test.each([
    ['long-lived keys', { env: AWS_KEYS }, undefined],
    ['a session', { env: { ...AWS_KEYS, AWS_SESSION_TOKEN: 's' } }, 's'],
    ["a command's keys", { api_key_command: `echo '${JSON.stringify(printed)}'` }, 's'],
  ])('gets requests signed with %s', async (_, options, session) => {
    giveTheServerKeys();
    const { task, requests } = await taskOn('bedrock', name, [], {
      ...options,
      region: 'eu-west-1',
    });
    await task.turn();
    const [{ headers }] = requests;
    const [, scope, signed, signature] = headers.authorization.match(
      /^AWS4-HMAC-SHA256 Credential=AKIDMADEUP\/(\S+), SignedHeaders=(\S+), Signature=(\w+)$/,
    );
    expect(scope).toMatch(/^\d{8}\/eu-west-1\/bedrock\/aws4_request$/);
    expect(signature).toBe(signatureOf(requests[0], scope, signed));
    expect(headers['x-amz-security-token']).toBe(session);
  });

  test('may fail inside the stream', async () => {
    const names = ['throttlingException', 'modelStreamErrorException', 'validationException'];
    const { task } = await taskOn(
      'bedrock',
      name,
      names.map((exception) => ({ exception })),
    );
    await task.step();
    const kinds = task.failures.map(({ failure }) => failure);
    expect(kinds).toEqual(['transient', 'transient', 'permanent']);
  });
});

describe("the clouds' usual variables", () => {
  const google = { CLOUDSDK_AUTH_ACCESS_TOKEN: 'k', GOOGLE_CLOUD_PROJECT: 'acme' };
  const azure = (url) => ({ AZURE_OPENAI_API_KEY: 'k', AZURE_OPENAI_ENDPOINT: url });
  const routeOf = (model, env) => modelsFor({}, { model, env }).routes[0];

  test.each([
    [
      'bedrock',
      { ...AWS_KEYS, AWS_DEFAULT_REGION: 'eu-west-1' },
      'bedrock-runtime.eu-west-1.amazonaws.com',
    ],
    ['vertex', google, 'aiplatform.googleapis.com/v1/projects/acme/locations/global'],
    [
      'vertex',
      { ...google, CLOUD_ML_REGION: 'us-east5' },
      'us-east5-aiplatform.googleapis.com/v1/projects/acme/locations/us-east5',
    ],
    [
      'vertex',
      { ...google, GOOGLE_CLOUD_LOCATION: 'eu' },
      'aiplatform.eu.rep.googleapis.com/v1/projects/acme/locations/eu',
    ],
    ['azure', azure('https://acme.openai.azure.com/'), 'acme.openai.azure.com/openai/v1'],
    ['azure', azure('https://acme.openai.azure.com/openai/v1/'), 'acme.openai.azure.com/openai/v1'],
  ])('lead to %s (%#)', (provider, env, url) => {
    expect(routeOf(`${provider}/model`, env).base_url).toBe(`https://${url}`);
  });

  test.each([
    ['bedrock', AWS_KEYS, 'export AWS_REGION'],
    ['bedrock', { ...AWS_KEYS, AWS_REGION: 's3' }, 'AWS_REGION: name a region'],
    ['bedrock', { AWS_REGION: 'r', AWS_SECRET_ACCESS_KEY: 's' }, 'Export AWS_ACCESS_KEY_ID'],
    ['vertex', { GOOGLE_CLOUD_PROJECT: 'acme' }, 'api_key_command'],
    ['vertex', { CLOUDSDK_AUTH_ACCESS_TOKEN: 'k' }, 'export GOOGLE_CLOUD_PROJECT'],
    ['azure', { AZURE_OPENAI_API_KEY: 'k' }, 'export AZURE_OPENAI_ENDPOINT'],
  ])('are asked for by name when %s lacks them (%#)', (provider, env, message) => {
    expect(() => routeOf(`${provider}/model`, env)).toThrow(message);
  });

  test('pick no model by themselves', () => {
    expect(() => routeOf(undefined, { ...AWS_KEYS, ...google })).toThrow('No model is set up');
  });

  test('are masked', () => {
    const env = { ...AWS_KEYS, AWS_SESSION_TOKEN: 'session', AWS_REGION: 'r' };
    const spec = { agents: { coder: modelsFor({}, { model: 'bedrock/m', env }) }, workspace: {} };
    expect(secretsOf(spec, env).slice(0, 3)).toEqual([...Object.values(AWS_KEYS), 'session']);
  });

  test("give Claude on Vertex a price only where it is Anthropic's", () => {
    const routeIn = (CLOUD_ML_REGION) =>
      routeOf('vertex/claude-haiku-4-5@20251001', { ...google, CLOUD_ML_REGION });
    expect(routeIn('global').price.input).toBe(1);
    expect(routeIn('us-east5')).toMatchObject({ context_window: 200_000, price: undefined });
  });
});
