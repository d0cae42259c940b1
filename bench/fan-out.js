// Eight independent steps of a plan, at once and one by one. docs/performance.md has the method.
// Usage: node bench/fan-out.js
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFiles } from '../test/support/files.js';
import { done, shell, write } from '../test/support/scripted-model.js';
import { contenders } from './contenders.js';
import { makeRepository, median, prepare } from './measure.js';

const TARGET = 1 / 3;
const ROUNDS = 3;
const CALL_MS = 1000;

const steps = Array.from({ length: 8 }, (_, i) => ({
  id: `s${i}`,
  goal: `f${i}`,
  files: [`f${i}`],
}));
const builtIn = new URL('../src/orchestration/pipelines/built-in/change.yaml', import.meta.url);
const serial = readFileSync(builtIn, 'utf8')
  .replace('id: change', 'id: serial')
  .replace('plan: { ', 'plan: { at_once: 1, ');

/** Each coder writes its file, runs a command, and reports. */
async function script({ history: [system, prompt], results }) {
  await sleep(CALL_MS);
  const file = /<step>\n(.*)/.exec(prompt.text)?.[1];
  if (file) return [write(file, 'x'), shell(`cat ${file}`), done][results.length];
  return {
    text: JSON.stringify(/^You plan/.test(system.text) ? { steps } : { verdict: 'approve' }),
  };
}

const scratch = mkdtempSync(join(tmpdir(), 'agency-bench-'));
const agency = await prepare(contenders(scratch).agency, scratch);
const times = { change: [], serial: [] };
try {
  for (let round = 0; round < ROUNDS; round++) {
    for (const [pipeline, samples] of Object.entries(times)) {
      const cwd = writeFiles(makeRepository(mkdtempSync(join(scratch, 'project-')), 300), {
        '.agency/pipelines/serial.yaml': serial,
        '.agency/config.yaml': `test_command: cat ${steps.map(({ goal }) => goal).join(' ')}`,
      });
      samples.push(await agency.scripted(['run', '--pipeline', pipeline, 'Go.'], cwd, script));
    }
  }
} finally {
  await agency.close();
  rmSync(scratch, { recursive: true, force: true });
}

const [atOnce, oneByOne] = Object.values(times).map(median);
const ratio = atOnce / oneByOne;
console.log(`At once ${Math.round(atOnce)} ms, one by one ${Math.round(oneByOne)} ms.`);
console.log(
  `Ratio ${ratio.toFixed(2)}, target ${TARGET.toFixed(2)}: ${ratio <= TARGET ? 'met' : 'MISSED'}`,
);
