// Durable steps a second, beside LangGraph. docs/performance.md has the method.
// Usage: node bench/steps.js [--peers FOLDER] [--runs COUNT] [--steps COUNT] [--rounds COUNT]
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { ENGINE_PACKAGES, startAgency, startLangGraph } from './engines.js';
import { median } from './measure.js';
import { installAndGoOffline } from './offline.js';

const TARGET = 2;
const PING_EVERY_MS = 20;
/** The unit of processor time in /proc. */
const TICK_MS = 10;

const { values: options } = parseArgs({
  options: {
    peers: { type: 'string', default: 'node_modules/.peers' },
    runs: { type: 'string', default: '100' },
    steps: { type: 'string', default: '50' },
    rounds: { type: 'string', default: '7' },
    offline: { type: 'boolean', default: false },
  },
});
const peers = resolve(options.peers);
const [runs, steps, rounds] = [options.runs, options.steps, options.rounds].map(Number);

const ENGINES = {
  agency: (home) => startAgency(home, { steps }),
  // Like agency, it commits each step before the next begins.
  'LangGraph, sync': (home) => startLangGraph(home, { steps, peers, durability: 'sync' }),
  'LangGraph, async (default)': (home) =>
    startLangGraph(home, { steps, peers, durability: 'async' }),
};

if (options.offline) await compare();
else installAndGoOffline(peers, ENGINE_PACKAGES);

async function compare() {
  const scratch = mkdtempSync(join(tmpdir(), 'agency-bench-'));
  const entrants = [];
  try {
    for (const [name, start] of Object.entries(ENGINES)) {
      const engine = start(mkdtempSync(join(scratch, 'home-')));
      entrants.push({ name, engine, samples: [] });
      // Loading and warming up are not counted.
      await engine.run(runs);
    }
    // They take turns, so that a busy spell of the machine falls on all of them.
    for (let round = 0; round < rounds; round++) {
      for (const { engine, samples } of entrants) samples.push(await measure(engine));
    }
  } finally {
    for (const { engine } of entrants) await engine.close();
    rmSync(scratch, { recursive: true, force: true });
  }
  print(entrants);
}

async function measure(engine) {
  const [started, cpuBefore] = [performance.now(), cpuMs(engine.pid)];
  const running = engine.run(runs).then((ids) => {
    return { ids, wall: performance.now() - started, cpu: cpuMs(engine.pid) - cpuBefore };
  });
  const [{ ids, wall, cpu }, pings] = await Promise.all([running, pingDuring(running, engine)]);
  for (const id of ids) {
    const stored = await engine.storedSteps(id);
    if (stored !== steps) throw new Error(`Run ${id} stored ${stored} steps, not ${steps}.`);
  }
  const total = ids.length * steps;
  return { rate: (1000 * total) / wall, cpu: (1000 * cpu) / total, pings };
}

/** Of all the process's threads, in user and kernel mode. */
function cpuMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
  return (Number(fields[11]) + Number(fields[12])) * TICK_MS;
}

/** How long each of a series of other requests had to wait for its answer. */
async function pingDuring(running, { ping }) {
  const waits = [];
  const ended = running.then(() => true);
  while (ping && !(await Promise.race([ended, sleep(PING_EVERY_MS)]))) {
    const started = performance.now();
    await ping();
    waits.push(performance.now() - started);
  }
  return waits;
}

function print(entrants) {
  const of = ({ samples }, key) => samples.flatMap((sample) => sample[key]);
  const [ours] = entrants;
  console.log(
    `Node ${process.version}, ${runs} runs at once of ${steps} steps, medians of ${rounds} rounds\n`,
  );
  console.log('| | Steps a second | Range | CPU a step, µs | Ratio | By CPU | Target | Met |');
  console.log(`|---|${'--:|'.repeat(6)}---|`);
  for (const entrant of entrants) {
    const rates = of(entrant, 'rate').map(Math.round);
    const cpu = median(of(entrant, 'cpu'));
    const ratio = median(of(ours, 'rate')) / median(rates);
    const ratios = [ratio, cpu / median(of(ours, 'cpu')), TARGET].map((each) => each.toFixed(1));
    const verdict =
      entrant === ours ? ['', '', '', ''] : [...ratios, ratio >= TARGET ? 'yes' : 'no'];
    const range = `${Math.min(...rates)}-${Math.max(...rates)}`;
    const cells = [entrant.name, median(rates), range, Math.round(cpu), ...verdict];
    console.log(`| ${cells.join(' | ')} |`);
  }
  const pings = of(ours, 'pings').map(Math.round);
  if (pings.length === 0) return;
  console.log(
    `\nMeanwhile agency answered other requests in ${median(pings)} ms, and in ${Math.max(...pings)} ms at worst.`,
  );
}
