// How fast the index is, through a real server, beside semble. docs/search.md has the method.
// It imports the source, so it needs Node 24.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { git, queryCases } from './labels.js';
import { median } from './measure.js';
import { timesInIndex } from './search-index.js';
import { Server, timed } from './search-server.js';

const USAGE = `Usage: node --experimental-transform-types bench/search.js small|large FOLDER_OF_CLONES --model FOLDER [--python PATH]
  small     The twelve repositories with labelled queries
  large     sympy and astropy in one folder
  --model   A model2vec folder, for both
  --python  One that has semble installed`;
const LARGE = { sympy: 'e950d313a932', astropy: '1fdfae1fe188' };
const EDITED = 'sympy/sympy/core/function.py';
const QUESTIONS = [
  'solve a system of linear equations',
  'convert between coordinate frames',
  'read the header of a FITS file',
  'how are nested radicals simplified',
  'parse a unit from a string',
  'SkyCoord',
  'lambdify',
];

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { model: { type: 'string' }, python: { type: 'string' } },
});
const [kind, clones] = positionals;
const measure = { small, large }[kind];
if (!measure || !clones || !options.model) {
  console.error(USAGE);
  process.exit(2);
}
const model = resolve(options.model);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'agency-bench-')));
const server = new Server(scratch, { embeddings: { folder: model } });
try {
  await measure();
} finally {
  server.stop();
  rmSync(scratch, { recursive: true, force: true });
}

function unpack(name, revision, folder) {
  mkdirSync(folder, { recursive: true });
  execFileSync('tar', ['-x', '-C', folder], {
    input: git(join(clones, name), ['archive', revision]),
  });
}

function search(directory, query) {
  return server.call('index.search', { directory, query });
}

function thrice(queries) {
  return [...queries, ...queries, ...queries];
}

async function inIndex(directory, queries) {
  return { 'query in index': median(await timesInIndex(directory, model, thrice(queries))) };
}

function rounded(row) {
  const round = (value) => +value.toFixed(value < 10 ? 1 : 0);
  return Object.fromEntries(Object.entries(row).map(([name, value]) => [name, round(value)]));
}

/** The first search of a large folder does not wait for the vectors. */
async function ours(directory, queries) {
  const first = await timed(() => search(directory, queries[0]));
  const vectors = await timed(async () => {
    const status = await server.call('index.build', { directory });
    if (status.vectors.state !== 'ready') throw new Error(status.vectors.fault);
  });
  const times = [];
  for (const query of thrice(queries)) {
    times.push(await timed(() => search(directory, query)));
  }
  const command = await timed(() => server.command(['search', queries[0]], directory));
  return { 'first answer': first, 'with vectors': first + vectors, query: median(times), command };
}

async function semble(directory, queries) {
  if (!options.python) return {};
  const args = [join(import.meta.dirname, 'search-peer.py'), model, directory];
  const env = { HOME: scratch, HF_HUB_OFFLINE: '1', SEMBLE_MODEL_NAME: model };
  const program = join(dirname(options.python), 'semble');
  const command = () => execFileSync(program, ['search', queries[0], directory], { env });
  const said = JSON.parse(
    execFileSync(options.python, args, { env, input: JSON.stringify(queries) }),
  );
  // The first run of its command writes a cache.
  command();
  return {
    'semble index': said.indexMs,
    'semble query': median(said.queryMs),
    'semble command': await timed(command),
    'semble MB': said.peakMb,
  };
}

async function small() {
  const rows = {};
  for (const each of ['tuning', 'held-out'].flatMap((half) => queryCases(clones, half))) {
    unpack(each.name, each.revision, join(scratch, each.name));
    server.disconnect();
    const directory = resolve(scratch, each.name, each.root);
    const queries = each.queries.map(({ text }) => text);
    rows[each.name] = rounded({
      ...(await ours(directory, queries)),
      ...(await inIndex(directory, queries)),
      ...(await semble(directory, queries)),
    });
  }
  const all = Object.values(rows);
  const meanOf = (name) => all.reduce((sum, row) => sum + row[name], 0) / all.length;
  const mean = Object.fromEntries(Object.keys(all[0]).map((name) => [name, meanOf(name)]));
  console.table({ ...rows, mean: rounded(mean) });
}

async function large() {
  const directory = join(scratch, 'large');
  for (const [name, revision] of Object.entries(LARGE))
    unpack(name, revision, join(directory, name));
  const figures = { 'MB before': server.megabytes('VmRSS') };

  const waits = [];
  let isAtWork = true;
  const indexing = ours(directory, QUESTIONS).finally(() => {
    isAtWork = false;
  });
  while (isAtWork) {
    waits.push(await timed(() => server.call('server.status', {})));
    await sleep(20);
  }
  Object.assign(figures, await indexing);
  figures['gateway, median'] = median(waits);
  figures['gateway, slowest'] = Math.max(...waits);
  figures['one changed file'] = median(await edits(directory));
  figures['MB at the peak'] = server.megabytes('VmHWM');
  figures['MB after'] = server.megabytes('VmRSS');

  server.stop();
  server.start();
  figures['first answer after a restart'] = await timed(() => search(directory, QUESTIONS[0]));
  const { files, lines, blocks } = await server.call('index.build', { directory });
  console.table(
    rounded({
      files,
      lines,
      blocks,
      ...figures,
      ...(await inIndex(directory, QUESTIONS)),
      ...(await semble(directory, QUESTIONS)),
    }),
  );
}

/** From the save of a file to the answer of a search for the function that was added. */
async function edits(directory) {
  const file = join(directory, EDITED);
  const original = readFileSync(file, 'utf8');
  const times = [];
  for (let round = 0; round < 11; round++) {
    const name = `added_in_round_${round}`;
    writeFileSync(file, `${original}\n\ndef ${name}():\n    pass\n`);
    times.push(
      await timed(async () => {
        const { hits } = await search(directory, name);
        if (hits[0]?.name !== name) throw new Error(`${name} was not found.`);
      }),
    );
  }
  return times;
}
