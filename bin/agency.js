#!/usr/bin/env node
// An install from git or from an unbuilt checkout has no `dist`, and npm cannot be relied on to
// build one (see CONTRIBUTING.md). So the first run does.
if (!process.getBuiltinModule) {
  console.error(`agency needs Node 20.19 or later. This is ${process.version}.`);
  process.exit(2);
}
const { accessSync, constants, existsSync } = process.getBuiltinModule('fs');
const main = new URL('../dist/main.js', import.meta.url);

if (!existsSync(main)) {
  console.error('First run: building agency. This happens once.');
  try {
    accessSync(new URL('..', import.meta.url), constants.W_OK);
    await import('../scripts/set-up.js');
  } catch (error) {
    console.error(
      `${error.message}\nThe build needs npm's registry and write access to the package. If you installed it with sudo, run \`sudo agency --version\` once.`,
    );
    process.exit(1);
  }
}
await import(main);
