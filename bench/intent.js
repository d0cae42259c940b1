// How `auto` classes real requests for work: issues that were fixed, and the subjects of commits.
// None should be read-only, and few large. Texts are split by hash: tune on the development half alone.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { load } from './source.js';

const RUNS = 'swebench_results/20251118_gemini-3-pro-74pct/trajs';
const USAGE =
  'Usage: node bench/intent.js [--issues CHECKOUT_OF_MINI_SWE_AGENT] [--half development|held-out] [--show] REPOSITORY...';

const { values: options, positionals: repositories } = parseArgs({
  allowPositionals: true,
  options: {
    issues: { type: 'string' },
    half: { type: 'string', default: 'development' },
    show: { type: 'boolean' },
  },
});
if (!options.issues && repositories.length === 0) {
  console.error(USAGE);
  process.exit(2);
}

function issuesIn(checkout) {
  return readdirSync(join(checkout, RUNS)).map((run) => {
    const { messages } = JSON.parse(readFileSync(join(checkout, RUNS, run, `${run}.traj.json`)));
    return /PR description:\n(.*)<\/pr_description>/s.exec(messages[1].content)[1].trim();
  });
}

function subjectsIn(repository) {
  const args = ['-C', repository, 'log', '--no-merges', '--format=%s'];
  return execFileSync('git', args, { encoding: 'utf8', maxBuffer: Infinity }).trim().split('\n');
}

const halfOf = (text) =>
  createHash('sha256').update(text).digest()[0] % 2 ? 'held-out' : 'development';

const { recogniseIntent } = await load('orchestration/intent.ts');
const { INTENTS, onlyReads } = await load('protocol/intents.ts');
const sets = [
  ...(options.issues ? [['issues', issuesIn(options.issues)]] : []),
  ...repositories.map((path) => [path, subjectsIn(path)]),
];

const table = {};
for (const [name, all] of sets) {
  const texts = [...new Set(all)].filter((text) => halfOf(text) === options.half);
  table[name] = { texts: texts.length, ...Object.fromEntries(INTENTS.map((each) => [each, 0])) };
  for (const text of texts) {
    const intent = recogniseIntent(text);
    table[name][intent]++;
    if (options.show && (onlyReads(intent) || intent === 'large_change')) {
      console.log(`${intent}: ${JSON.stringify(text.slice(0, 200))}`);
    }
  }
}
console.table(table);
