// Installs what the build needs and builds, each only if it is out of date. It needs Node alone.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const at = (...names) => join(root, ...names);
// npm never packs the lock file, so an installed package has none.
const isCheckout = fs.existsSync(at('package-lock.json'));

function npm(...args) {
  const options = [
    '--global=false',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--loglevel=error',
  ];
  const { status } = spawnSync('npm', [...args, ...options], {
    cwd: root,
    stdio: ['ignore', 2, 2],
  });
  if (status !== 0) throw new Error(`npm ${args[0]} failed in ${root}`);
}

function fingerprint(files) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(file).update(fs.readFileSync(at(file)));
  return hash.digest('hex');
}

async function unlessCurrent(stamp, inputs, work) {
  const wanted = fingerprint(inputs);
  if (fs.existsSync(at(stamp)) && fs.readFileSync(at(stamp), 'utf8') === wanted) return;
  await work();
  fs.writeFileSync(at(stamp), wanted);
}

/** Builds aside, so that `dist` is never there in part. */
async function build() {
  const { compile } = await import('./compile.js');
  const draft = at('dist.new');
  fs.rmSync(draft, { recursive: true, force: true });
  await compile(root, draft);
  fs.rmSync(at('dist'), { recursive: true, force: true });
  fs.renameSync(draft, at('dist'));
}

if (isCheckout) {
  const sources = fs
    .readdirSync(at('src'), { recursive: true })
    .map((name) => join('src', name))
    .filter((file) => fs.statSync(at(file)).isFile());
  await unlessCurrent('node_modules/.installed', ['package-lock.json'], () =>
    npm('ci', '--include=dev'),
  );
  await unlessCurrent(
    'dist/.built',
    ['package-lock.json', 'scripts/compile.js', ...sources.sort()],
    build,
  );
} else {
  npm('install', '--include=dev', '--no-package-lock');
  await build();
  npm('prune', '--omit=dev', '--no-package-lock');
}
