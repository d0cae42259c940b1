import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { commandEnvironment, SYSTEM_PATH } from './environment.ts';
import type { Boundary, Sandbox } from './sandbox.ts';
import script from './supervisor.sh?raw';

const CPU_SECONDS = 3600;
const PROCESSES = 8192;

/** The command line of a confined supervisor, with the environment that its commands get. */
export function supervisorCommand(sandbox: Sandbox, boundary: Boundary): string[] {
  const env = commandEnvironment(sandbox, boundary);
  const bash = SYSTEM_PATH.split(':')
    .map((folder) => join(folder, 'bash'))
    .find(existsSync);
  const limits = [boundary.sandbox.memory_mb * 1024 || 'unlimited', CPU_SECONDS, PROCESSES].map(
    String,
  );
  return [
    ...sandbox.confine(boundary),
    // The submitter's variables can load code, so they are set only once inside.
    ...['/usr/bin/env', '-i', ...Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    ...[bash ?? 'bash', '--norc', '-c', script, 'sandbox', boundary.directory, ...limits],
  ];
}
