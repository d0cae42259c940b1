// Runs agency beside pi and codex against a scripted model. docs/performance.md has the method.
// Usage: npm run bench -- [--peers FOLDER] [--files COUNT] [--rounds COUNT]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { contenders, PEER_PACKAGES } from './contenders.js';
import { makeRepository, median, prepare } from './measure.js';
import { installAndGoOffline } from './offline.js';

const ROWS = {
  tokens: { title: 'First request, tokens', most: 1000 },
  cold: { title: 'One turn, starting the server, ms', peer: 'pi', ratio: 1 },
  warm: { title: 'One turn, server up, ms', peer: 'codex', ratio: 1 / 2 },
  read: { title: 'Read step, ms', peer: 'pi', ratio: 1 / 2 },
  shell: { title: 'Shell step, ms', peer: 'codex', ratio: 1 / 3 },
};

const { values: options } = parseArgs({
  options: {
    peers: { type: 'string', default: 'node_modules/.peers' },
    files: { type: 'string', default: '300' },
    rounds: { type: 'string', default: '7' },
    offline: { type: 'boolean', default: false },
  },
});
const peers = resolve(options.peers);

if (options.offline) await compare();
else installAndGoOffline(peers, PEER_PACKAGES);

async function compare() {
  const scratch = mkdtempSync(join(tmpdir(), 'agency-bench-'));
  const repository = makeRepository(join(scratch, 'repository'), Number(options.files));
  const entrants = {};
  const samples = {};
  try {
    for (const [name, contender] of Object.entries(contenders(peers))) {
      entrants[name] = await prepare(contender, scratch);
      samples[name] = Object.fromEntries(Object.keys(ROWS).map((row) => [row, []]));
    }
    // They take turns, so that a busy spell of the machine falls on all of them.
    for (let round = 0; round < Number(options.rounds); round++) {
      for (const row of Object.keys(ROWS)) {
        for (const [name, entrant] of Object.entries(entrants)) {
          samples[name][row].push(await entrant[row](repository));
        }
      }
    }
  } finally {
    for (const entrant of Object.values(entrants)) await entrant.close();
    rmSync(scratch, { recursive: true, force: true });
  }
  print(samples);
}

function print(samples) {
  const names = Object.keys(samples);
  console.log(
    `Node ${process.version}, ${options.files} files, medians of ${options.rounds} rounds\n`,
  );
  console.log(
    `| | ${names.join(' | ')} | Ratio | Target | Met |\n|---|${'--:|'.repeat(names.length + 2)}---|`,
  );
  for (const [row, { title, most, peer, ratio }] of Object.entries(ROWS)) {
    const of = (name) => median(samples[name][row]);
    const cells = names.map((name) => of(name).toFixed(of(name) < 20 ? 1 : 0));
    const actual = peer ? of('agency') / of(peer) : of('agency');
    const verdict = peer ? [`${actual.toFixed(2)} of ${peer}`, ratio.toFixed(2)] : ['', most];
    console.log(
      `| ${[title, ...cells, ...verdict, actual <= (ratio ?? most) ? 'yes' : 'no'].join(' | ')} |`,
    );
  }
}
