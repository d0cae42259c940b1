// How well search ranks, on labelled queries and issues. docs/ranking.md has the method.
// It imports the source, so it needs Node 24.
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { issueCases, queryCases } from './labels.js';
import { inMemory, throughServer } from './searchers.js';

const USAGE = `Usage: node bench/relevance.js queries|issues FOLDER_OF_CLONES [options]
  --held-out        Score the half that nothing was tuned on
  --misses          List the queries that fall short
  --server MODEL    Ask a real server, with the embedding model in this folder, or "off"
  --meaning MODULE  With no server, also score with vectors, as from bench/meaning.js`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    'held-out': { type: 'boolean' },
    misses: { type: 'boolean' },
    server: { type: 'string' },
    meaning: { type: 'string' },
  },
});
const [kind, clones] = positionals;
const casesOf = { queries: queryCases, issues: issueCases }[kind];
if (!casesOf || !clones) {
  console.error(USAGE);
  process.exit(2);
}

async function scoresOf({ text, limit, targets, score }, search, root) {
  const scores = {};
  for (const [way, found] of Object.entries(await search(text, limit))) {
    const hits = found.map((hit) => ({ ...hit, path: root + hit.path }));
    scores[way] = score(hits);
    if (!options.misses || scores[way] === 1) continue;
    console.log(scores[way].toFixed(2), way, JSON.stringify(text.slice(0, 100)));
    console.log('  wanted', ...targets.map(({ path }) => path));
    console.log('  found ', ...hits.slice(0, 5).map(({ path, name }) => `${path}:${name}`));
  }
  return scores;
}

function meansOf(rows) {
  const meanOf = (way) => rows.reduce((sum, row) => sum + row[way], 0) / rows.length;
  return Object.fromEntries(Object.keys(rows[0]).map((way) => [way, +meanOf(way).toFixed(3)]));
}

const searcher = options.server
  ? throughServer(clones, options.server)
  : inMemory(clones, options.meaning && (await import(resolve(options.meaning))));
const results = {};
try {
  for (const each of casesOf(clones, options['held-out'] ? 'held-out' : 'tuning')) {
    const search = await searcher.open(each);
    results[each.name] ??= [];
    for (const query of each.queries) {
      results[each.name].push(await scoresOf(query, search, each.root));
    }
  }
} finally {
  searcher.close();
}

const table = {};
for (const [name, rows] of Object.entries(results)) {
  table[name] = { queries: rows.length, ...meansOf(rows) };
}
// As in the published figures: queries count by repository, and issues one by one.
const all = Object.values(results).flat();
const counted = kind === 'queries' ? Object.values(results).map(meansOf) : all;
console.table({ ...table, all: { queries: all.length, ...meansOf(counted) } });
