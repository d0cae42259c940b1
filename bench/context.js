// Counts the input tokens of agency and five other agents for the same work. docs/reading.md has the method.
// Usage: node bench/context.js [--peers FOLDER] [--only NAME,NAME] [--keep FOLDER]
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { grouped } from '../src/protocol/text.ts';
import { writeFiles } from '../test/support/files.js';
import { done } from '../test/support/scripted-model.js';
import { contenders, PEER_PACKAGES, SLOW_PEER_PACKAGES, slowContenders } from './contenders.js';
import { commitAll, prepare } from './measure.js';
import { installAndGoOffline } from './offline.js';
import { FAILURE, FIX_CALLS, PROJECT, SCENARIOS, TEST_PROGRAM } from './scenarios.js';
import { billFor, countTokens } from './tokens.js';

const GOAL = 'Fix the functions that handle arrays, and run node fake-test.js.';
const MAX_AFTER_END = 10;

const { values: options } = parseArgs({
  options: {
    peers: { type: 'string', default: 'node_modules/.peers' },
    only: { type: 'string' },
    keep: { type: 'string' },
    offline: { type: 'boolean', default: false },
  },
});
const peers = resolve(options.peers);

if (options.offline) await compare();
else installAndGoOffline(peers, [...PEER_PACKAGES, ...SLOW_PEER_PACKAGES, PROJECT]);

async function compare() {
  const scratch = mkdtempSync(join(tmpdir(), 'agency-bench-'));
  const runs = {};
  try {
    for (const [name, contender] of Object.entries({
      ...contenders(peers),
      ...slowContenders(peers),
    })) {
      if (options.only && !options.only.split(',').includes(name)) continue;
      runs[name] = {};
      for (const [scenario, script] of Object.entries(SCENARIOS)) {
        const run = await play(contender, script, scratch);
        runs[name][scenario] = run;
        const last = JSON.stringify(run.bodies.at(-1), null, 1);
        if (options.keep) writeFiles(options.keep, { [`${name}/${scenario}.json`]: last });
      }
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  print(runs);
}

/** A copy of the published package, which has no tests of its own to run. */
function makeProject(scratch) {
  const project = mkdtempSync(join(scratch, 'project-'));
  cpSync(join(peers, 'node_modules/mongoose'), project, { recursive: true });
  rmSync(join(project, 'node_modules'), { recursive: true, force: true });
  execFileSync('npm', ['pkg', 'delete', 'scripts'], { cwd: project });
  writeFiles(project, { 'fake-test.js': TEST_PROGRAM });
  return commitAll(project);
}

/** One task, in a fresh home and project. Requests for titles and the like are not counted. */
async function play(contender, script, scratch) {
  const project = makeProject(scratch);
  const at = (path) => (contender.absolutePaths ? join(project, path) : path);
  const calls = script(
    {
      ...contender,
      read: (path, lines) => contender.read(at(path), lines),
      edit: (path, old, next) => contender.edit(at(path), old, next),
    },
    project,
  );
  const run = { bodies: [], results: [] };
  let [ended, afterEnd] = [false, 0];
  const entrant = await prepare(contender, scratch);
  try {
    await entrant.scripted(contender.task(GOAL), project, ({ body, raw, tools, results }) => {
      // One that will not take an answer would ask for ever.
      if (ended && ++afterEnd > MAX_AFTER_END) return { status: 400, error: 'The script is over.' };
      if (ended || tools.length === 0 || contender.isAside?.(raw)) return done;
      run.bodies.push(body);
      run.results.push(results.at(-1));
      const { value } = calls.next(results.at(-1));
      ended = !value;
      return value ?? contender.finish ?? done;
    });
  } finally {
    await entrant.close();
  }
  const changes = String(execFileSync('git', ['diff', '--shortstat'], { cwd: project }));
  if (!ended || !changes.includes('3 files changed, 3 insertions')) {
    throw new Error(
      `${contender.program} did not make the edits: ${run.results.slice(-FIX_CALLS)}`,
    );
  }
  return run;
}

function print(runs) {
  const names = Object.keys(runs);
  console.log(
    `| | ${names.join(' | ')} | Of the best peer |\n|---|${'--:|'.repeat(names.length + 1)}`,
  );
  const row = (title, cells, ratio = '') =>
    console.log(`| ${[title, ...cells, ratio].join(' | ')} |`);
  const compared = (title, [ours, ...theirs]) =>
    row(
      title,
      [ours, ...theirs].map(Math.round).map(grouped),
      (ours / Math.min(...theirs)).toFixed(2),
    );

  for (const scenario of Object.keys(SCENARIOS)) {
    const bodies = names.map((name) => runs[name][scenario].bodies);
    const bills = bodies.map(billFor);
    compared(
      `**${scenario}**: tokens`,
      bills.map(({ tokens }) => tokens),
    );
    compared(
      'cost',
      bills.map(({ cost }) => cost),
    );
    compared(
      'tokens before the edits',
      bodies.map((all) => billFor(all.slice(0, -FIX_CALLS)).tokens),
    );
    row(
      'requests',
      bills.map(({ requests }) => requests),
    );
  }
  const logs = names.map((name) => Object.values(runs[name])[0].results.at(-2));
  compared('**Test log**: tokens', logs.map(countTokens));
  row(
    'its failure is shown',
    logs.map((log) => (log.includes(FAILURE) ? 'yes' : 'no')),
  );
}
