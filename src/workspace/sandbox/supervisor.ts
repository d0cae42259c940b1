import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { plainEnvironment, SYSTEM_PATH } from './environment.ts';
import type { Boundary, Sandbox } from './sandbox.ts';
import type { Sink } from './shell.ts';
import script from './supervisor.sh?raw';

const CPU_SECONDS = 3600;
const PROCESSES = 8192;

/** The command line of a confined supervisor, with the environment that its commands get. */
export function supervisorCommand(sandbox: Sandbox, boundary: Boundary): string[] {
  const env = plainEnvironment(sandbox, boundary);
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

/** Variables as the supervisor reads them from its input, where `ps` does not show them. */
export function variableList(variables: Record<string, string>): string {
  const items = Object.entries(variables)
    .filter(([name, value]) => /^[a-z_]\w*$/i.test(name) && !value.includes('\0'))
    .map(([name, value]) => `${name}=${value}\0`);
  return `${items.join('')}\0`;
}

/** Passes output on to the sink until the marker comes, which may be split between chunks. */
export function splitAtMarker(marker: string, sink: Sink) {
  const mark = Buffer.from(`\0${marker}`);
  const length = mark.length + 4;
  let held: Buffer = Buffer.alloc(0);

  return (chunk: Buffer): { code: number; lingering: boolean; rest: Buffer } | undefined => {
    const data = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    const at = data.indexOf(mark);
    if (at >= 0 && at + length <= data.length) {
      sink.write(data.subarray(0, at));
      const digits = String(data.subarray(at + mark.length, at + length));
      return {
        code: Number(digits.slice(0, 3)),
        lingering: digits[3] !== '0',
        rest: data.subarray(at + length),
      };
    }
    const maybe = data.indexOf(0, Math.max(0, data.length - length));
    const safe = maybe < 0 ? data.length : maybe;
    sink.write(data.subarray(0, safe));
    held = data.subarray(safe);
    return undefined;
  };
}
