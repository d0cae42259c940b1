import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Worker } from 'node:worker_threads';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { outlineOf } from '../../src/memory/blocks/outline.ts';
import { loadCache, saveCache } from '../../src/memory/index/cache.ts';
import { Contents } from '../../src/memory/index/contents.ts';
import { Indexes } from '../../src/memory/index/indexes.ts';
import { linesWith } from '../../src/memory/index/literal.ts';
import { pack } from '../../src/memory/index/packing.ts';
import { sketchOf } from '../../src/memory/index/sketch.ts';
import { documentOf } from '../../src/memory/ranking/document.ts';
import { Listing } from '../../src/workspace/snapshots/listing.ts';
import { TooManyFiles } from '../../src/workspace/snapshots/scan.ts';
import { mockEndpoint, mockHub } from '../support/embedding-models.js';
import { writeFiles } from '../support/files.js';
import { scratchFolder } from '../support/scratch.js';
import { workspaceIn } from '../support/tool-calls.js';

const ALL = { under: '' };
const SECRET = 'q7Zk2Lw9Xv4Rt8Bn';
const { signal } = new AbortController();

async function indexOf(files, { embeddings = () => 'off', env } = {}) {
  const [root, stateFolder] = [scratchFolder(files), scratchFolder()];
  const workspace = await workspaceIn(root, { env });
  const indexes = new Indexes({ stateFolder, embeddings });
  onTestFinished(() => indexes.close());
  const [service, folder] = [await indexes.service(), { real: root, host: root }];
  return {
    ...{ root, stateFolder, indexes, workspace },
    fresh: () => service.fresh(workspace, folder),
    build: (caller = workspace) => service.build(caller, folder),
    paths: async (query) =>
      (await indexes.search(workspace, { query, limit: 5 }, signal)).map(({ path }) => path),
  };
}

/** An index's thread, run in this one so that what it parses can be seen. */
async function contentsOf(folder, cacheFile, fails = () => false) {
  const parsed = [];
  const parse = (sources) =>
    Promise.all(
      sources.map(async ({ path, text }) => {
        if (fails(path)) throw new Error('The parser has crashed.');
        parsed.push(path);
        return pack(documentOf(path, text, await outlineOf(path, text)));
      }),
    );
  const contents = new Contents({ folder, project: folder, salt: 'salt', cacheFile }, () => ({
    parse,
  }));
  await contents.update({ changed: fs.readdirSync(folder), removed: [] }, []);
  contents.save();
  return { contents, parsed };
}

test('whatever was saved, moved, removed or ignored just before a search is right in it', async () => {
  const { root, fresh } = await indexOf({});
  const at = (name) => join(root, name);
  const name = fc.constantFrom('a.txt', 'b.txt', 'sub/a.txt', 'sub/deep/c.txt');
  const step = fc.oneof(
    fc.tuple(name, fc.nat(9)).map(
      ([path, n]) =>
        () =>
          writeFiles(root, { [path]: `mark${n}` }),
    ),
    fc.constantFrom('a.txt', 'sub').map((path) => () => fs.rmSync(at(path), { recursive: true })),
    fc.tuple(name, name).map(([from, to]) => () => {
      fs.mkdirSync(dirname(at(to)), { recursive: true });
      fs.renameSync(at(from), at(to));
    }),
    fc
      .constantFrom('', 'sub', 'a.txt')
      .map((rule) => () => writeFiles(root, { '.gitignore': rule })),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 1, maxLength: 3 }), async (steps) => {
      for (const each of steps)
        await Promise.resolve()
          .then(each)
          .catch(() => {});
      const rule = fs.existsSync(at('.gitignore')) && fs.readFileSync(at('.gitignore'), 'utf8');
      const expected = fs
        .readdirSync(root, { recursive: true })
        .filter((path) => path.endsWith('.txt') && !path.split('/').includes(rule))
        .map((path) => `${path} ${fs.readFileSync(at(path))}`);
      const { hits } = await (await fresh()).lines('mark', ALL);
      expect(hits.map(({ path, after }) => `${path} ${after}`)).toEqual(expected.sort());
    }),
    { numRuns: 60 },
  );
});

test('any part of a line is found, as it is written and in lower case', () => {
  const part = (minLength) =>
    fc.string({ unit: fc.constantFrom(...'aBc_@[{ .*Éж中😀'), minLength });
  fc.assert(
    fc.property(part(0), part(1), part(0), (before, query, after) => {
      const text = `\r\n${before}${query}${after}\r\n`;
      const sources = [{ path: 'f', text, sketch: sketchOf(text) }];
      for (const each of [query, query.toLowerCase()]) {
        expect(linesWith(each, sources)).toMatchObject([{ line: 2 }]);
      }
    }),
  );
});

test('a folder with too many files is refused', async () => {
  const listing = new Listing(scratchFolder({ a: '', b: '', c: '' }), [], 2);
  await expect(listing.changes(signal)).rejects.toThrow(TooManyFiles);
});

test('a restart or a copy parses only what differs, and a damaged cache is rebuilt', async () => {
  const cacheFile = join(scratchFolder(), 'cache');
  const files = { 'a.txt': 'alpha', 'b.txt': 'beta' };
  expect((await contentsOf(scratchFolder(files), cacheFile)).parsed).toEqual(['a.txt', 'b.txt']);
  const copy = scratchFolder({ ...files, 'b.txt': 'gamma' });
  expect((await contentsOf(copy, cacheFile)).parsed).toEqual(['b.txt']);

  fs.writeFileSync(cacheFile, fs.readFileSync(cacheFile).fill(7, 100, 104));
  expect((await contentsOf(copy, cacheFile)).parsed).toEqual(['a.txt', 'b.txt']);
  expect((await contentsOf(copy, cacheFile)).parsed).toEqual([]);
});

test('the caches that were used longest ago make room', () => {
  const folder = scratchFolder({ old: '' });
  fs.truncateSync(join(folder, 'old'), 512 * 2 ** 20);
  fs.utimesSync(join(folder, 'old'), 1, 1);
  saveCache(join(folder, 'new'), new Map([['key', Uint8Array.of(1)]]));
  expect(fs.readdirSync(folder)).toEqual(['new']);
  expect(loadCache(join(folder, 'new')).size).toBe(1);
});

test('a file that crashes the parser is still found, as are the others', async () => {
  const root = scratchFolder({ 'bad.txt': 'one\nneedle\n', 'good.txt': 'needle' });
  const { contents } = await contentsOf(root, undefined, (path) => path === 'bad.txt');
  const { ranked: hits } = await contents.rank(
    { text: 'needle', limit: 5, scope: ALL },
    { config: 'off', env: {} },
  );
  expect(hits.map(({ path, end_line }) => `${path} ${end_line}`).sort()).toEqual([
    'bad.txt 2',
    'good.txt 1',
  ]);
});

test('a search can be cancelled, and after a thread dies the next one works', async () => {
  const { indexes, workspace, paths } = await indexOf({ 'a.txt': 'needle' });
  const cancel = new AbortController();
  const cancelled = indexes.search(workspace, { query: 'needle', limit: 1 }, cancel.signal);
  setImmediate(() => cancel.abort(new Error('Enough.')));
  await expect(cancelled).rejects.toThrow('Enough.');
  expect(await paths('needle')).toEqual(['a.txt']);

  const dying = vi.spyOn(Worker.prototype, 'postMessage').mockImplementation(function () {
    dying.mockRestore();
    void this.terminate();
  });
  await expect(paths('needle')).rejects.toThrow(/^The index thread ended .* Try again\.$/);
  expect(await paths('needle')).toEqual(['a.txt']);
});

test('a secret reaches neither a hit, the cache nor an endpoint, wherever it was learnt', async () => {
  const endpoint = await mockEndpoint();
  const key = 'endpoint-key-4711';
  const { root, stateFolder, build, fresh, paths } = await indexOf(
    {
      'a.js': `/** Signs with ${SECRET} or ${key}. */\nfunction sign() {}`,
      'z.js': `const apiKey = "${SECRET}";`,
      'later.txt': 'use Hunter2Hunter2',
    },
    { embeddings: () => ({ ...endpoint.config, api_key_env: 'KEY' }), env: { KEY: key } },
  );
  expect((await build()).vectors).toMatchObject({ state: 'ready', files: 3 });
  expect(await paths(SECRET)).toEqual(await paths(SECRET.replace('q', 'p')));
  expect(endpoint.requests[0].key).toBe(`Bearer ${key}`);

  const stored = fs
    .readdirSync(stateFolder, { recursive: true })
    .filter((name) => fs.statSync(join(stateFolder, name)).isFile())
    .map((name) => fs.readFileSync(join(stateFolder, name), 'latin1'));
  const sent = endpoint.requests.flatMap(({ input }) => input);
  for (const everything of [String(stored), String(sent)]) {
    expect(everything).toContain('Signs with [secret:');
    expect(everything).not.toMatch(new RegExp(`${SECRET}|${key}`));
  }

  writeFiles(root, { '.env': 'DB_PASSWORD=Hunter2Hunter2' });
  expect((await (await fresh()).lines('Hunter', ALL)).hits).toEqual([]);
});

test("only a search fetches the model, with its caller's variables, and it works without", async () => {
  const hub = await mockHub();
  let config = { model: 'acme/tiny' };
  const { root, build, paths } = await indexOf(
    { 'a.txt': 'truck', 'b.txt': 'invoice' },
    { embeddings: () => config, env: { HF_HUB_OFFLINE: '1' } },
  );
  const env = { HF_ENDPOINT: hub.url };
  expect(await paths('truck')).toEqual(['a.txt']);
  expect((await build()).vectors.fault).toContain('HF_HUB_OFFLINE');
  expect(hub.requests).toEqual([]);

  expect((await build(await workspaceIn(root, { env }))).vectors.state).toBe('ready');
  expect((await paths('money'))[0]).toBe('b.txt');
  config = 'off';
  expect(await paths('money')).toEqual([]);
});
