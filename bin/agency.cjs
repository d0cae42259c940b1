#!/usr/bin/env node
// An install from git or from an unbuilt checkout has no `dist`, and npm cannot be relied on to
// build one (see CONTRIBUTING.md). So the first run does.
const { accessSync, constants, existsSync } = require('node:fs');
const { join } = require('node:path');

const main = join(__dirname, '../dist/main.cjs');

async function build() {
  console.error('First run: building agency. This happens once.');
  accessSync(join(__dirname, '..'), constants.W_OK);
  await import('../scripts/set-up.js');
}

function explain(error) {
  console.error(
    `${error.message}\nThe build needs npm's registry and write access to the package.`,
  );
  console.error('If you installed it with sudo, run `sudo agency --version` once.');
  process.exitCode = 1;
}

if (!process.features.require_module) {
  console.error(`agency needs Node 20.19, or 22.12 or later. This is ${process.version}.`);
  process.exitCode = 2;
} else if (existsSync(main)) {
  require(main);
} else {
  build().then(() => require(main), explain);
}
