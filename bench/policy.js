// How often the command policy asks, and how fast it is, on recorded runs. docs/policy.md has the
// method. The commands are only judged, never run.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { forEachChild, parse } from 'unbash';
import { singleTasks } from './recordings.js';

const ROOT = '/testbed';

const [checkout, show] = process.argv.slice(2);
if (!checkout) {
  console.error('Usage: node bench/policy.js CHECKOUT_OF_MINI_SWE_AGENT [development|held-out]');
  process.exit(2);
}

async function loadPolicy() {
  const folder = mkdtempSync(join(tmpdir(), 'agency-bench-'));
  const outfile = join(folder, 'policy.cjs');
  const entryPoints = [join(import.meta.dirname, '../src/tools/policy/judge.ts')];
  await build({
    entryPoints,
    outfile,
    bundle: true,
    platform: 'node',
    loader: { '.yaml': 'text' },
  });
  const { default: policy } = await import(pathToFileURL(outfile));
  rmSync(folder, { recursive: true });
  return policy;
}

const isWithin = (folder, path) => path === folder || path.startsWith(`${folder}/`);

/** The files are not in the recording. Each path is the user's, unless `made` covers it. */
function sceneOf(made) {
  return {
    root: ROOT,
    directory: ROOT,
    env: { HOME: '/root', PATH: '/opt/miniconda3/envs/testbed/bin:/usr/bin:/bin' },
    resolve: (path) => resolve(path),
    zone(real) {
      if (/^\/testbed\/\.(git|agency)(\/|$)/.test(real)) return 'protected';
      if (isWithin(ROOT, real)) return 'workspace';
      if (isWithin('/tmp', real) || real === '/dev/null') return 'scratch';
      return /^\/(usr|etc|opt|bin|lib|var|dev)(\/|$)/.test(real) ? 'system' : 'outside';
    },
    list: (folder) =>
      [...made].filter((path) => dirname(path) === folder).map((path) => basename(path)),
    owner(real) {
      // Or any unknown program would pass for one of the project's dependencies.
      if (/\/(\.venv\/|node_modules\/\.)bin\//.test(real)) return 'nobody';
      return [...made].some((path) => isWithin(path, real)) ? 'task' : 'user';
    },
    hostsOf: (registry) => [`${registry}.example.com`],
    remoteHosts: () => ['git.example.com'],
  };
}

/** The paths that a command is seen to create, as against those that it edits in place. */
function createdBy(command) {
  const created = [];
  const collect = (node) => {
    if (node.type === 'Redirect' && node.operator === '>' && node.target) created.push(node.target);
    if (node.type === 'Command') {
      const operands = node.args.filter(({ text }) => !text.startsWith('-'));
      if (['mkdir', 'touch'].includes(node.name?.value)) created.push(...operands);
      if (node.name?.value === 'cp') created.push(...operands.slice(-1));
    }
    forEachChild(node, collect);
  };
  collect(parse(command));
  // After a `cd`, a relative path could be anywhere.
  const certain = ({ value }) => value.startsWith('/') || !/\bcd /.test(command);
  return created
    .filter(certain)
    .map(({ value }) => resolve(ROOT, value))
    .filter((path) => path !== ROOT);
}

const { judgeCommand } = await loadPolicy();
const timed = (act) => {
  const started = performance.now();
  return [act(), performance.now() - started];
};
const [, firstMs] = timed(() => judgeCommand('cd src && git status', sceneOf(new Set())));

const runs = Array.from(singleTasks(checkout), ({ turns: [{ replies }] }) =>
  replies.flatMap(({ calls: [{ input }] }) => input.command ?? []),
);
const replay = (commands) => {
  const made = new Set();
  const scene = sceneOf(made);
  return commands.map((command) => {
    const [judgement, ms] = timed(() => judgeCommand(command, scene));
    for (const path of createdBy(command)) made.add(path);
    return { ...judgement, ms };
  });
};
// The first pass warms up. The best of the others leaves out pauses that are not the command's own.
const [, results, ...repeats] = [1, 2, 3, 4].map(() => runs.map(replay));
for (const [run, judged] of results.entries()) {
  for (const [at, each] of judged.entries())
    each.bestMs = Math.min(each.ms, ...repeats.map((pass) => pass[run][at].ms));
}

const halves = {
  development: results.filter((_, at) => at % 2 === 0).flat(),
  'held-out': results.filter((_, at) => at % 2 === 1).flat(),
  all: results.flat(),
};
const usesNetwork = ({ concerns }) => concerns.some(({ kind }) => kind === 'network');

function summary(judged) {
  const local = judged.filter((each) => !usesNetwork(each));
  const asks = local.filter(({ verdict }) => verdict === 'ask');
  const times = judged.map(({ ms }) => ms).sort((a, b) => a - b);
  const row = {
    commands: judged.length,
    'use the network': judged.length - local.length,
    'others that ask': asks.length,
    'as a share': `${((100 * asks.length) / local.length).toFixed(2)}%`,
    'mean ms': (times.reduce((sum, ms) => sum + ms) / times.length).toFixed(3),
    'p99 ms': times[Math.floor(times.length * 0.99)].toFixed(3),
    'max ms': times.at(-1).toFixed(3),
    'over 1 ms': times.filter((ms) => ms > 1).length,
    'max ms, best of 3': Math.max(...judged.map(({ bestMs }) => bestMs)).toFixed(3),
  };
  for (const {
    concerns: [first],
  } of local) {
    const key = first && `${first.verdict}: ${first.kind}`;
    if (key) row[key] = (row[key] ?? 0) + 1;
  }
  return row;
}

const table = {};
for (const [half, judged] of Object.entries(halves)) {
  for (const [key, value] of Object.entries(summary(judged)))
    table[key] = { ...table[key], [half]: value };
}
for (const {
  concerns: [first],
} of halves[show] ?? []) {
  if (first) console.log(first.kind, JSON.stringify(first.command.slice(0, 100)), first.reason);
}
console.table(table);
console.log(`First command in a new process: ${firstMs.toFixed(1)} ms`);
