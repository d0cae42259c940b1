import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { SandboxConfig } from '../../src/protocol/config.ts';
import { linuxSandboxes } from '../../src/workspace/sandbox/linux.ts';
import { Shell } from '../../src/workspace/sandbox/shell.ts';
import { writeFiles } from './files.js';
import { CHECKOUT } from './lab.js';
import { scratchFolder } from './scratch.js';

/** Root has two: without a user namespace, and with one as everybody else. */
export const SANDBOXES = linuxSandboxes(join(CHECKOUT, 'dist/linux-init.js'));

/** A scratch machine with `home`, `project` and a hidden `state`, to start real sandboxes on. */
export function machine(files = {}, sandbox = SANDBOXES.at(-1)) {
  const top = scratchFolder(files);
  const at = (path) => join(top, path);
  const folder = (path) => writeFiles(at(path), {});
  const boundary = {
    root: folder('project'),
    directory: at('project'),
    toolchain: { HOME: folder('home'), PATH: `${dirname(process.execPath)}:/usr/bin:/bin` },
    sandbox: SandboxConfig.parse({}),
    scratch: folder('state/scratch'),
    temp: folder('state/scratch/tmp'),
    cache: folder('state/cache'),
    guarded: [],
    hidden: [at('state')],
  };

  async function start(more) {
    const shell = await Shell.start(sandbox, { ...boundary, ...more });
    onTestFinished(() => shell.stop());
    async function run(command, hosts) {
      const chunks = [];
      const sink = { write: (chunk) => chunks.push(chunk) };
      const exit = await shell.run(command, sink, 30_000, undefined, hosts);
      return { ...exit, output: String(Buffer.concat(chunks)) };
    }
    async function succeeding(commands) {
      const passed = [];
      for (const command of commands) if ((await run(command)).code === 0) passed.push(command);
      return passed;
    }
    return { run, succeeding, stop: () => shell.stop() };
  }
  return { at, boundary, sandbox, start };
}
