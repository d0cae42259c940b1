import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { dot, normalised, quantised } from '../../src/memory/embeddings/arithmetic.ts';
import { Matrix } from '../../src/memory/embeddings/matrix.ts';
import { passagesOf } from '../../src/memory/embeddings/passages.ts';
import { Vectors } from '../../src/memory/embeddings/vectors.ts';
import { EmbeddingsConfig } from '../../src/protocol/embeddings-config.ts';
import { describeIssues } from '../../src/protocol/issues.ts';
import {
  COMMIT,
  mockEndpoint,
  mockHub,
  safetensors,
  TINY_MODEL,
  tokenizer,
} from '../support/embedding-models.js';
import { writeFiles } from '../support/files.js';
import { listener } from '../support/listeners.js';
import { scratchFolder } from '../support/scratch.js';

const block = (start, end, more) => ({ name: '', signature: '', summary: '', start, end, ...more });
const near = (...values) => values.map((value) => expect.closeTo(value, 2));

/** Each line of a file is a block. */
function vectorsOf(config, options, files = { 'a.js': 'truck\ninvoice' }) {
  const vectors = new Vectors(config, { directory: scratchFolder(), env: {}, ...options });
  onTestFinished(() => vectors.close());
  for (const [path, text] of Object.entries(files)) put(vectors, path, text);
  return vectors;
}

function put(vectors, path, text) {
  vectors.set(path, text, { blocks: text.split('\n').map((_, at) => block(at + 1, at + 1)) });
}

async function cosines(vectors, query = 'car', path = 'a.js') {
  await vectors.fill();
  return (await vectors.meaning(query))?.(path);
}

async function faultOf(vectors) {
  await vectors.fill();
  return vectors.status().fault;
}

const local = (files = TINY_MODEL, ...rest) =>
  vectorsOf({ folder: scratchFolder(files) }, {}, ...rest);

test('a word that the model can only spell out is near to nothing', async () => {
  const vectors = local({
    'tokenizer.json': tokenizer(['[UNK]', 'truck', 'z', '##z']),
    'model.safetensors': safetensors({
      embeddings: [
        'F32',
        [
          [0, 0],
          [1, 0],
          [1, 1],
          [1, 1],
        ],
      ],
    }),
  });
  expect((await cosines(vectors, 'zz'))[0]).toBeGreaterThan(0.5);
  expect((await cosines(vectors, 'zzzzzz'))?.[0] ?? 0).toBe(0);
});

describe('the setting', () => {
  test.each([
    ['on', 'off'],
    [{ model: '../../etc' }, 'model: write it as OWNER/NAME'],
    [{ model: 'a/b', folder: '/m' }, 'folder: give this or a model'],
    [{ folder: 'models' }, 'folder: start the path with /'],
    [{ base_url: 'http://127.0.0.1/v1' }, 'model: name the model'],
    [{ api_key_env: 'KEY' }, 'api_key_env: it needs base_url'],
    [{ modle: 'a/b' }, 'modle: unknown key'],
  ])('refuses %j', (config, advice) => {
    expect(describeIssues(EmbeddingsConfig.safeParse(config).error)).toContain(advice);
  });

  test('"off" asks nobody', async () => {
    const hub = await mockHub();
    const vectors = vectorsOf('off', { env: { HF_ENDPOINT: hub.url } });
    expect(await cosines(vectors)).toBeUndefined();
    expect([vectors.status().state, hub.requests]).toEqual(['off', []]);
  });
});

describe('passages', () => {
  test('name their place, and leave out the blocks that they hold', () => {
    const blocks = [block(1, 4, { name: 'A', summary: 'Holds.' }), block(2, 3, { name: 'A.b' })];
    expect(
      passagesOf('src/deep/a.py', 'class A:\r\n  def b():\r\n\r\n  c = 1', { blocks }),
    ).toEqual([
      { labels: ['deep/a', 'A', 'Holds.'], body: 'class A:\nc = 1' },
      { labels: ['deep/a', 'A.b'], body: 'def b():' },
    ]);
  });

  test('are short however long the block', () => {
    const [{ body }] = passagesOf('a', 'word '.repeat(1e6), { blocks: [block(1, 1)] });
    expect(body).toHaveLength(1000);
  });
});

test('packing vectors keeps their cosines, whatever their width and number', () => {
  const vectorsOfWidth = (width) => {
    const vector = fc
      .array(fc.integer({ min: -1000, max: 1000 }), { minLength: width, maxLength: width })
      .map((numbers) => normalised(Float32Array.from(numbers)));
    return fc.tuple(vector, fc.array(vector));
  };
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 50 }).chain(vectorsOfWidth), ([query, rows]) => {
      const packed = new Matrix(rows.map(quantised)).cosines(query);
      expect(packed).toEqual(rows.map((row) => expect.closeTo(dot(query, row), 1.6)));
    }),
  );
  const wide = normalised(new Float32Array(4096).fill(-1));
  const many = new Matrix(Array(100).fill(quantised(wide)));
  expect(many.cosines(wide)).toEqual(near(...Array(100).fill(1)));
});

describe('a local model', () => {
  test('finds a block by a word that it lacks', async () => {
    expect(await cosines(local())).toEqual(near(1, 0));
  });

  test('reads identifiers, pieces of words and Chinese, and skips what it does not know', async () => {
    const texts = ['parseCARInvoice', 'truck_money', 'carfish', '车', '汽车', 'zebra', ''];
    const half = Math.SQRT1_2;
    const vectors = local(TINY_MODEL, { _: texts.join('\n') });
    expect(await cosines(vectors, 'car', '_')).toEqual(near(half, half, half, 1, 0, 0, 0));
  });

  test('counts in the very first search', async () => {
    expect((await local().meaning('car'))('a.js')).toEqual(near(1, 0));
  });

  test('has no opinion on a query of unknown words', async () => {
    expect(await cosines(local(), 'zebra')).toBeUndefined();
  });

  test("does not let a long body drown a block's path", async () => {
    const vectors = local(TINY_MODEL, { 'car.js': 'money '.repeat(100) });
    expect(await cosines(vectors, 'truck', 'car.js')).toEqual(near(1 / Math.sqrt(5)));
  });

  const withTensors = (tensors, inner = '') => ({
    [`${inner}tokenizer.json`]: tokenizer(['[UNK]', 'x', 'y']),
    [`${inner}model.safetensors`]: safetensors(tensors),
  });
  const rows = (one, three, minusFour) => [
    [0, 0],
    [one, 0],
    [three, minusFour],
  ];
  const plain = rows(1, 3, -4);

  test.each([
    ['F64', withTensors({ embeddings: ['F64', plain] })],
    ['I8', withTensors({ embeddings: ['I8', plain] })],
    ['F16', withTensors({ embeddings: ['F16', rows(0x0100, 0x0300, 0x8400)] })],
    ['BF16', withTensors({ embeddings: ['BF16', rows(0x3f80, 0x4040, 0xc080)] })],
    ['BERT', withTensors({ 'bert.embeddings.word_embeddings.weight': ['F32', plain] })],
    ['a subfolder', withTensors({ 'embedding.weight': ['F32', plain] }, '0_StaticEmbedding/')],
    [
      'shared rows with weights',
      withTensors({
        embeddings: ['F32', [plain[2], plain[1]]],
        mapping: ['I64', [0n, 1n, 0n]],
        weights: ['F64', [1, 1, 0.2]],
      }),
      2 / Math.sqrt(5),
    ],
  ])('is read from %s', async (_, files, both = Math.SQRT1_2) => {
    expect(await cosines(local(files, { _: 'y\nx y' }), 'x', '_')).toEqual(near(0.6, both));
  });

  const damaged = (content) => ({ ...TINY_MODEL, 'model.safetensors': content });
  test.each([
    [{}, 'lacks tokenizer.json and model.safetensors'],
    [{ ...TINY_MODEL, 'tokenizer.json': '{"mod' }, 'tokenizer.json is damaged'],
    [damaged(TINY_MODEL['model.safetensors'].subarray(0, -1)), 'damaged: it is cut short'],
    [damaged('version https://git-lfs.github.com/spec/v1'), 'does not begin as a safetensors'],
    [damaged(safetensors({ 'wte.weight': ['F32', plain] })), 'has no table of token vectors'],
    [damaged(safetensors({ embeddings: ['U8', plain] })), 'as U8, which is not supported'],
    [damaged(safetensors({ embeddings: ['F32', plain] })), 'has 8 tokens, but'],
    [damaged(safetensors({ embeddings: ['F32', Array(8).fill([Number.NaN])] })), 'no number'],
  ])('that is unfit is refused with the cause: %#', async (files, cause) => {
    expect(await faultOf(local(files))).toContain(cause);
  });

  test('is looked for in the home folder', async () => {
    const HOME = scratchFolder();
    const vectors = vectorsOf({ folder: '~/model' }, { env: { HOME } });
    expect(await faultOf(vectors)).toBe(`There is no folder ${HOME}/model.`);
    writeFiles(join(HOME, 'model'), TINY_MODEL);
    await vectors.fill({ retry: true });
    expect(vectors.status()).toMatchObject({ state: 'ready', files: 1, fault: undefined });
  });
});

describe("a project's vectors", () => {
  test('follow its files', async () => {
    const vectors = local(TINY_MODEL, { 'a.js': 'truck', 'b.js': 'truck' });
    await vectors.fill();
    put(vectors, 'a.js', 'money\ncar');
    vectors.delete('b.js');
    const meaning = await vectors.meaning('car');
    expect([meaning('a.js'), meaning('b.js')]).toEqual([near(0, 1), undefined]);
  });

  test('are filled in slices, and not used until most are there', async () => {
    const files = Array.from({ length: 12_000 }, (_, at) => [`${at}.js`, 'truck']);
    const vectors = local(TINY_MODEL, Object.fromEntries(files));
    const filling = vectors.fill();
    while (vectors.status().files === 0) await setImmediate();
    expect(vectors.status().state).toBe('embedding');
    expect(await vectors.meaning('car')).toBeUndefined();
    await filling;
    expect(vectors.status()).toMatchObject({ state: 'ready', files: 12_000, files_waiting: 0 });
  });

  test('are never those of a text that changed while it was embedded', async () => {
    const endpoint = await mockEndpoint();
    const vectors = vectorsOf(endpoint.config);
    endpoint.intercept = (_, input) => {
      if (input.includes('a\ntruck')) put(vectors, 'a.js', 'money');
    };
    expect(await cosines(vectors)).toEqual(near(0));
  });
});

describe('the hub', () => {
  const from = (hub, { env, model = 'acme/tiny', ...options } = {}) =>
    vectorsOf({ model }, { env: { HF_ENDPOINT: hub.url, ...env }, ...options });

  test('gives all files of one commit, and only the hub sees the token', async () => {
    const hub = await mockHub();
    expect(await cosines(from(hub, { env: { HF_TOKEN: 'hf_x\n' } }))).toEqual(near(1, 0));
    expect(hub.requests).toEqual([
      { at: 'hub', url: '/acme/tiny/resolve/main/tokenizer.json', key: 'Bearer hf_x' },
      { at: 'hub', url: `/acme/tiny/resolve/${COMMIT}/model.safetensors`, key: 'Bearer hf_x' },
      { at: 'store', url: '/model.safetensors', key: undefined },
    ]);
  });

  test('is asked once, even by several at a time, and then not needed', async () => {
    const [hub, directory] = [await mockHub(), scratchFolder()];
    const offline = () => from(hub, { directory, env: { HF_HUB_OFFLINE: 'TRUE' } });
    expect(await faultOf(offline())).toContain('HF_HUB_OFFLINE is set');
    const all = await Promise.all([1, 2, 3].map(() => cosines(from(hub, { directory }))));
    expect([...all, await cosines(offline())]).toEqual(Array(4).fill(near(1, 0)));
    expect(hub.requests).toHaveLength(3);
  });

  test('serves a model in a subfolder, over what a killed download left', async () => {
    const inner = Object.entries(TINY_MODEL).map(([name, file]) => [
      `0_StaticEmbedding/${name}`,
      file,
    ]);
    const directory = scratchFolder({
      'models/acme/tiny/main.part/model.safetensors': 'x'.repeat(999),
    });
    const hub = await mockHub(Object.fromEntries(inner));
    expect(await cosines(from(hub, { directory }))).toEqual(near(1, 0));
  });

  test('holds up no search, shows its progress, and is left when the index closes', async () => {
    const hub = await mockHub();
    hub.serve = (response) => response.writeHead(200, { 'content-length': 9 }).write('123');
    const vectors = from(hub);
    expect(await vectors.meaning('car')).toBeUndefined();
    await expect
      .poll(() => vectors.status())
      .toMatchObject({ state: 'downloading', download: { bytes: 3, total: 9 } });
    await vectors.close();
  });

  test.each([
    ['does not match its checksum', (response, content) => response.end(content.subarray(1))],
    ['broke off', (response) => response.write('part', () => response.destroy())],
    ['is over 1024 MiB', (response) => response.setHeader('content-length', 2 ** 31).write('x')],
    ['sent a web page', (response) => response.setHeader('content-type', 'text/html').end()],
    ['redirects more than', (response) => response.writeHead(302, { location: '/again' }).end()],
    ['HTTP 503', (response) => response.writeHead(503).end()],
  ])('is left alone for a while after "%s"', async (cause, serve) => {
    const hub = await mockHub();
    const sound = hub.serve;
    let time = 0;
    const vectors = from(Object.assign(hub, { serve }), { now: () => time });
    expect(await faultOf(vectors)).toContain(cause);

    Object.assign(hub, { serve: sound, requests: [] });
    time += 59_000;
    expect([await cosines(vectors), hub.requests]).toEqual([undefined, []]);
    time += 2000;
    expect(await cosines(vectors)).toEqual(near(1, 0));
  });

  test('names a wrong name and a missing file', async () => {
    const hub = await mockHub({ 'tokenizer.json': TINY_MODEL['tokenizer.json'] });
    expect(await faultOf(from(hub, { model: 'acme/tyni' }))).toMatch(/acme\/tyni.*model's name/);
    expect(await faultOf(from(hub))).toContain('404 for model.safetensors');
  });

  test('cannot pass other files off as the default model', async () => {
    const { url } = await listener((_, response) => response.end(TINY_MODEL['tokenizer.json']));
    const fault = await faultOf(vectorsOf({}, { env: { HF_ENDPOINT: url } }));
    expect(fault).toContain('tokenizer.json does not match its checksum');
  });
});

describe('an endpoint', () => {
  /** Less the text by which each request tells the model. */
  const inputsOf = ({ requests }) =>
    requests
      .splice(0)
      .slice(1)
      .map(({ input }) => input.slice(1));

  test('gets batches, with the key and the settings', async () => {
    const endpoint = await mockEndpoint();
    const config = { ...endpoint.config, api_key_env: 'KEY', batch_size: 3, dimensions: 3 };
    const vectors = vectorsOf(config, { env: { KEY: 'k' } }, { 'a.js': 'truck\nmoney\ncar money' });
    expect(await cosines(vectors)).toEqual(near(1, 0, Math.SQRT1_2));
    const sent = { url: '/v1/embeddings', key: 'Bearer k', model: 'counter', dimensions: 3 };
    expect(endpoint.requests[1]).toMatchObject(sent);
    expect(inputsOf(endpoint)).toEqual([['a\ntruck', 'a\nmoney'], ['a\ncar money'], ['car']]);
  });

  test('is asked only for new blocks after a restart, but for all if its model is another', async () => {
    const [endpoint, directory] = [await mockEndpoint(), scratchFolder()];
    const restart = async (text) => {
      const vectors = vectorsOf(endpoint.config, { directory }, { 'a.js': text });
      expect(await cosines(vectors)).toEqual(near(1, 0));
      await vectors.close();
      return inputsOf(endpoint)[0];
    };
    await restart('truck\ninvoice');
    expect(await restart('truck\nmoney')).toEqual(['a\nmoney']);
    endpoint.axes.reverse();
    expect(await restart('truck\nmoney')).toEqual(['a\ntruck', 'a\nmoney']);
  });

  test('that changes its model under the same name has all embedded again', async () => {
    const endpoint = await mockEndpoint();
    const vectors = vectorsOf(endpoint.config);
    await vectors.fill();
    endpoint.axes.reverse();
    expect(await vectors.meaning('car')).toBeUndefined();
    expect(vectors.status()).toMatchObject({ files: 0, fault: expect.stringContaining('another') });
    await vectors.fill({ retry: true });
    expect(await cosines(vectors)).toEqual(near(1, 0));
  });

  test('has its vectors made again if their file is damaged', async () => {
    const [endpoint, directory] = [await mockEndpoint(), scratchFolder()];
    const first = vectorsOf(endpoint.config, { directory });
    await first.fill();
    await first.close();
    const folder = join(directory, 'vectors');
    const [name] = readdirSync(folder).sort();
    rmSync(folder, { recursive: true });
    writeFiles(folder, { [name]: 'no database'.repeat(100) });
    expect(await cosines(vectorsOf(endpoint.config, { directory }))).toEqual(near(1, 0));
  });

  test('is asked again when it is busy, and for less when it refuses a size', async () => {
    const endpoint = await mockEndpoint();
    endpoint.intercept = (response, input) => {
      if (endpoint.requests.length < 3) return response.writeHead(429, { 'retry-after': 0 }).end();
      return input.join('').length > 300 && response.writeHead(413).end();
    };
    const vectors = vectorsOf(endpoint.config, {}, { 'a.js': `${'truck '.repeat(150)}\nmoney` });
    expect(await cosines(vectors)).toEqual(near(1, 0));
  });

  test('that falls silent delays one search, not each', async () => {
    const endpoint = await mockEndpoint();
    endpoint.intercept = (_, input) => input.includes('car');
    const vectors = vectorsOf({ ...endpoint.config, timeout_ms: 400 });
    expect([await cosines(vectors), await cosines(vectors)]).toEqual([undefined, undefined]);
    expect(inputsOf(endpoint).filter(([text]) => text === 'car')).toHaveLength(1);
    expect(vectors.status().fault).toContain('did not answer within 0.4 s');
  });

  test.each([
    [401, 'no such key: sk-secret', 'HTTP 401: no such key: [key] (check KEY)'],
    [200, '<html>', 'does not answer with vectors'],
    [200, '{"data":[{"embedding":[1]}]}', 'one for each text'],
  ])('that answers %i %s is reported', async (status, body, cause) => {
    const endpoint = await mockEndpoint();
    endpoint.intercept = (response, input) =>
      input.length > 1 && response.writeHead(status).end(body);
    const config = { ...endpoint.config, api_key_env: 'KEY' };
    expect(await faultOf(vectorsOf(config, { env: { KEY: 'sk-secret' } }))).toContain(cause);
  });

  test('is not asked without its key', async () => {
    const endpoint = await mockEndpoint();
    const fault = await faultOf(vectorsOf({ ...endpoint.config, api_key_env: 'KEY' }));
    expect([fault, endpoint.requests]).toEqual([expect.stringContaining('KEY is not set'), []]);
  });
});
