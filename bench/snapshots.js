// What capturing a command's changes costs, beside a warm `git status` in the same repository.
// Usage: node bench/snapshots.js [--files COUNT] [--rounds COUNT] [--quota MIB] [--flat]
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, realpathSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { parseArgs } from 'node:util';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { makeRepository, median } from './measure.js';

const MIB = 1024 * 1024;
const { values: options } = parseArgs({
  options: {
    files: { type: 'string', default: '50000' },
    rounds: { type: 'string', default: '15' },
    quota: { type: 'string', default: '2048' },
    flat: { type: 'boolean', default: false },
  },
});
const size = Number(options.files);
const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'agency-bench-')));
try {
  await measure(await loadSource());
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

/** Node 20 cannot import TypeScript. The bundle lies where it finds the native libraries. */
async function loadSource() {
  const root = join(import.meta.dirname, '..');
  const outdir = join(root, 'node_modules/.cache/snapshots-bench');
  const modules = [
    'workspace/snapshots/snapshots',
    'store/blobs',
    'store/migrations',
    'store/quota',
    'store/sqlite',
  ];
  const contents = modules.map((name) => `export * from './src/${name}.ts';`).join('\n');
  await build({
    stdin: { contents, resolveDir: root },
    ...{ outdir, outExtension: { '.js': '.mjs' }, bundle: true, splitting: true },
    ...{ platform: 'node', format: 'esm', packages: 'external' },
  });
  return import(join(outdir, 'stdin.mjs'));
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

function heap() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc')();
  return process.memoryUsage().heapUsed;
}

async function measure({ Blobs, migrate, openSqlite, Quota, Snapshots }) {
  const root = makeRepository(join(scratch, 'repository'), size, options.flat ? size : undefined);
  const env = { PATH: process.env.PATH, HOME: scratch };
  const git = (...args) => execFileSync('git', args, { cwd: root, env, maxBuffer: 64 * MIB });
  const files = String(git('ls-files', 'src')).trim().split('\n');
  const file = join(scratch, 'store.db');
  const db = await openSqlite(file);
  await migrate(db);
  const snapshots = new Snapshots(root, new Blobs(db, 'team', new Quota(db, options.quota * MIB)));

  const heapBefore = heap();
  const stalls = monitorEventLoopDelay();
  stalls.enable();
  const first = await timed(() => snapshots.take([]));
  stalls.disable();
  const held = heap() - heapBefore;

  const editing = (count) => () => {
    for (let i = 0; i < count; i++) {
      appendFileSync(join(root, files[Math.floor((i * size) / count)]), `// ${Math.random()}\n`);
    }
    return count;
  };
  const many = Math.min(1000, size);
  const commands = {
    nothing: editing(0),
    'one file': editing(1),
    "one file and git's index": () => {
      const count = editing(1)();
      git('add', files[0]);
      return count;
    },
    [`${many} files`]: editing(many),
  };

  // Git rereads files that changed in the same second as its index, until it writes that again.
  await new Promise((resolve) => setTimeout(resolve, 1100));
  git('status');
  const rows = {};
  for (const [name, command] of Object.entries(commands)) {
    const [added, status] = [[], []];
    for (let round = 0; round < Number(options.rounds); round++) {
      let before, result;
      const start = await timed(async () => {
        before = await snapshots.take([], undefined, 'command');
      });
      const count = command();
      const end = await timed(async () => {
        result = await snapshots.changesSince(before, []);
      });
      if (result.changes.length !== count) throw new Error(`Missed a change to ${name}`);
      added.push(start + end);
      status.push(await timed(() => git('--no-optional-locks', 'status', '--porcelain')));
    }
    const [ms, gitMs] = [median(added), median(status)];
    rows[name] = {
      'added, ms': +ms.toFixed(1),
      'git status, ms': +gitMs.toFixed(1),
      ratio: +(ms / gitMs).toFixed(2),
    };
  }
  await snapshots.close();
  await db.destroy();

  const mib = (bytes) => `${Math.round(bytes / MIB)} MiB`;
  console.log(`A command in a repository of ${size} files changes:`);
  console.table(rows);
  console.log(
    `First snapshot: ${Math.round(first)} ms, longest stall ${Math.round(stalls.max / 1e6)} ms`,
  );
  console.log(`Memory: ${mib(held)} held on the heap`);
  console.log(`Store: ${mib(statSync(file).size)} of a quota of ${options.quota} MiB`);
}
