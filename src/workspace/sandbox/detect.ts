import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SandboxConfig } from '../../protocol/config.ts';
import { messageOf } from '../../protocol/errors.ts';
import { linuxSandboxes } from './linux.ts';
import { macosSandbox } from './macos.ts';
import type { Boundary, Sandbox } from './sandbox.ts';
import { Shell } from './shell.ts';

const PROBE = 'touch inside && ! touch ../outside && ! touch guarded/file && ! cat ../hidden/file';

/** The first sandbox that is seen to work on this machine. `scratch` is a folder to try it in. */
export async function detectSandbox(scratch: string): Promise<Sandbox> {
  let unavailable = `there is no sandbox for ${process.platform}`;
  for (const sandbox of candidates()) {
    try {
      await probe(sandbox, scratch);
      return sandbox;
    } catch (error) {
      unavailable = messageOf(error);
    } finally {
      rmSync(scratch, { recursive: true, force: true });
    }
  }
  return { name: 'none', unavailable, standsIn: false, confine: () => [] };
}

function candidates(): Sandbox[] {
  if (process.platform === 'darwin') return [macosSandbox];
  if (process.platform !== 'linux') return [];
  // The build puts that program beside this code.
  return linuxSandboxes(join(import.meta.dirname, 'linux-init.js'));
}

async function probe(sandbox: Sandbox, scratch: string): Promise<void> {
  const folder = (name: string) => {
    mkdirSync(join(scratch, name), { recursive: true });
    return join(scratch, name);
  };
  const boundary: Boundary = {
    root: folder('root'),
    directory: folder('root'),
    // Naming the folder keeps it visible, should it lie under /tmp.
    toolchain: { HOME: scratch },
    sandbox: SandboxConfig.parse({}),
    scratch,
    temp: folder('temp'),
    cache: folder('cache'),
    guarded: [folder('root/guarded')],
    hidden: [folder('hidden')],
  };
  writeFileSync(join(scratch, 'hidden/file'), '');

  const shell = await Shell.start(sandbox, boundary);
  const exit = await shell.run(PROBE, { write() {} }, 60_000);
  await shell.stop();
  if (!('code' in exit) || exit.code !== 0)
    throw new Error('the sandbox did not confine a command');
}
