import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { rgPath } from '@vscode/ripgrep';
import { writeFiles } from '../test/support/files.js';
import { done, startModel } from '../test/support/scripted-model.js';
import { countRequest } from './tokens.js';

const STEPS = 30;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** A repository with this many source files of 4 kB, and a one-line note for each step to read. */
export function makeRepository(folder, size, perFolder = 15) {
  const sources = Array.from({ length: size }, (_, i) => [
    `src/part${Math.floor(i / perFolder)}/file${i}.js`,
    `export const value${i} = ${i};\n`.repeat(150),
  ]);
  const notes = Array.from({ length: STEPS }, (_, i) => [`notes/${i}.txt`, `marker_${i}\n`]);
  writeFiles(folder, Object.fromEntries([...sources, ...notes]));
  return commitAll(folder);
}

export function commitAll(folder) {
  const git = (...args) => execFileSync('git', args, { cwd: folder });
  git('init', '--quiet');
  // After a large commit, git would repack in the background, during the measurements.
  git('config', 'gc.auto', '0');
  git('add', '.');
  git(
    '-c',
    'user.name=bench',
    '-c',
    'user.email=bench@localhost',
    'commit',
    '--quiet',
    '-m',
    'Start',
  );
  return folder;
}

/** One contender, with a home of its own, no inherited variables, and a model that answers at once. */
export async function prepare(contender, scratch) {
  let script = () => done;
  const model = await startModel((request) => script(request));
  const home = mkdtempSync(join(scratch, 'home-'));
  writeFiles(home, contender.files(`${model.url}/v1`));
  const PATH = [dirname(process.execPath), dirname(rgPath), '/usr/bin', '/bin'].join(':');
  const env = { PATH, HOME: home, ...contender.env };

  async function run(args, cwd) {
    const started = performance.now();
    const child = spawn(contender.program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
    const said = Promise.all([text(child.stdout), text(child.stderr)]);
    const [code] = await once(child, 'exit');
    const elapsed = performance.now() - started;
    if (code !== 0) throw new Error(`${contender.program} exited with ${code}: ${await said}`);
    return elapsed;
  }

  if (contender.setUp) await run(contender.setUp(`${model.url}/v1`), home);

  function scripted(args, cwd, replyTo) {
    model.requests.length = 0;
    script = replyTo;
    return run(args, cwd);
  }

  const task = (cwd, replies = []) =>
    scripted(contender.task('say hi'), cwd, ({ results }) => replies[results.length] ?? done);

  /** The time from one request to the next, in which the agent does what the reply asked. */
  async function step(cwd, replyFor) {
    await task(
      cwd,
      Array.from({ length: STEPS }, (_, i) => replyFor(i)),
    );
    const results = model.results();
    if (results.length !== STEPS || !results.every((result, i) => result.includes(`marker_${i}`))) {
      throw new Error(`${contender.program} did not do the steps: ${results.at(-1)}`);
    }
    return median(model.requests.slice(1).map(({ at }, i) => at - model.requests[i].at));
  }

  const stopServer = () => contender.stop && run(contender.stop, home);
  return {
    async tokens() {
      const empty = join(home, 'empty');
      mkdirSync(empty, { recursive: true });
      await task(empty);
      return countRequest(model.requests[0].body);
    },
    async cold(cwd) {
      await stopServer();
      return task(cwd);
    },
    scripted,
    warm: (cwd) => task(cwd),
    read: (cwd) => step(cwd, (i) => contender.read(`notes/${i}.txt`)),
    shell: (cwd) => step(cwd, (i) => contender.shell(`echo marker_$((${i}))`)),
    async close() {
      await stopServer();
      model.close();
    },
  };
}
