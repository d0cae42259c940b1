// How well search ranks, on labelled queries and issues. docs/ranking.md has the method.
// It imports the source, so it needs Node 24.
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { outlineOf } from '../src/memory/blocks/outline.ts';
import { Corpus } from '../src/memory/ranking/corpus.ts';
import { documentOf } from '../src/memory/ranking/document.ts';
import { looksBinary } from '../src/protocol/text.ts';
import { git, issueCases, queryCases } from './labels.js';

const USAGE = `Usage: node bench/relevance.js queries|issues FOLDER_OF_CLONES [options]
  --held-out        Score the half that nothing was tuned on
  --misses          List the queries that fall short
  --meaning MODULE  Also score with vectors. The module exports
                    embedFile(path, text, outline) and meaningOf(query, vectorsAt)`;
const LARGEST_FILE = 1_000_000;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'held-out': { type: 'boolean' },
    misses: { type: 'boolean' },
    meaning: { type: 'string' },
  },
});
const [kind, clones] = positionals;
const casesOf = { queries: queryCases, issues: issueCases }[kind];
if (!casesOf || !clones) {
  console.error(USAGE);
  process.exit(2);
}
const embedder = options.meaning && (await import(resolve(options.meaning)));

/** The commits of one repository share most of their files, so each version is parsed once. */
const parsed = new Map();

async function filesOf({ name, revision, root }) {
  const clone = join(clones, name);
  const listing = String(git(clone, ['ls-tree', '-rlz', `${revision}:${root}`]));
  const entries = [...listing.matchAll(/100\d+ blob (\w+) +(\d+)\t([^\0]+)/g)]
    .map(([key, blob, size, path]) => ({ key, blob, size: Number(size), path }))
    .filter(({ size }) => size <= LARGEST_FILE);
  const fresh = entries.filter(({ key }) => !parsed.has(key));
  const contents = git(clone, ['cat-file', '--batch='], fresh.map(({ blob }) => blob).join('\n'));
  let at = 1;
  for (const { key, size, path } of fresh) {
    const bytes = contents.subarray(at, at + size);
    at += size + 2;
    parsed.set(key, looksBinary(bytes) ? undefined : await parse(path, String(bytes)));
  }
  return entries.flatMap(({ key }) => parsed.get(key) ?? []);
}

async function parse(path, text) {
  const outline = await outlineOf(path, text);
  const vectors = await embedder?.embedFile(path, text, outline);
  return { document: documentOf(path, text, outline), vectors };
}

const results = [];
for (const each of casesOf(clones, options['held-out'] ? 'held-out' : 'tuning')) {
  const corpus = new Corpus();
  const vectorsByPath = new Map();
  for (const { document, vectors } of await filesOf(each)) {
    corpus.set(document);
    vectorsByPath.set(document.path, vectors);
  }
  for (const { text, limit, targets, score } of each.queries) {
    const search = (meaning) =>
      corpus
        .search({ text, limit, meaning })
        .map(({ path, block }) => ({ ...block, path: each.root + path }));
    const started = performance.now();
    const hits = search();
    const result = { name: each.name, ms: performance.now() - started, words: score(hits) };
    const meaning = await embedder?.meaningOf(text, (path) => vectorsByPath.get(path));
    if (meaning) result.hybrid = score(search(meaning));
    results.push(result);
    if (options.misses && result.words < 1) {
      console.log(result.words.toFixed(2), JSON.stringify(text.slice(0, 100)));
      console.log('  wanted', ...targets.map(({ path }) => path));
      console.log('  found ', ...hits.slice(0, 5).map(({ path, name }) => `${path}:${name}`));
    }
  }
}

const meanOf = (rows, key) =>
  +(rows.reduce((sum, row) => sum + row[key], 0) / rows.length).toFixed(3);
const columns = ['words', ...(embedder ? ['hybrid'] : []), 'ms'];
const summaryOf = (rows) => Object.fromEntries(columns.map((key) => [key, meanOf(rows, key)]));
const table = {};
for (const [name, rows] of Map.groupBy(results, ({ name }) => name)) {
  table[name] = { queries: rows.length, ...summaryOf(rows) };
}
// As in the published figures: queries count by repository, and issues one by one.
const all = summaryOf(kind === 'queries' ? Object.values(table) : results);
console.table({ ...table, all: { queries: results.length, ...all } });
