import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Boundary, Sandbox } from './sandbox.ts';
import script from './supervisor.sh?raw';

const CPU_SECONDS = 3600;
const PROCESSES = 8192;

/** What runs before the sandbox closes is never looked up in a path that a task could write to. */
export const SYSTEM_PATH = '/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin';

/** Nobody is there to press a key. */
const UNATTENDED = {
  TERM: 'dumb',
  NO_COLOR: '1',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'true',
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  PYTHONUNBUFFERED: '1',
  // Python trusts a cached module whose source has the same size and second, as a quick fix often has.
  PYTHONDONTWRITEBYTECODE: '1',
  // With no network, these would retry for minutes instead of using what they have.
  npm_config_offline: 'true',
  npm_config_update_notifier: 'false',
  CARGO_NET_OFFLINE: 'true',
};

const CACHES = ['npm_config_cache', 'PIP_CACHE_DIR', 'UV_CACHE_DIR', 'GOCACHE', 'CCACHE_DIR'];

/** The command line of a confined supervisor, with the environment that its commands get. */
export function supervisorCommand(sandbox: Sandbox, boundary: Boundary): string[] {
  const { prefix, temp } = sandbox.confine(boundary);
  const caches = Object.fromEntries(CACHES.map((name) => [name, join(boundary.cache, name)]));
  const env = { PATH: SYSTEM_PATH, ...boundary.toolchain, ...UNATTENDED, ...caches, TMPDIR: temp };
  const bash = SYSTEM_PATH.split(':')
    .map((folder) => join(folder, 'bash'))
    .find(existsSync);
  const limits = [boundary.sandbox.memory_mb * 1024 || 'unlimited', CPU_SECONDS, PROCESSES].map(
    String,
  );
  return [
    ...prefix,
    // The submitter's variables can load code, so they are set only once inside.
    ...['/usr/bin/env', '-i', ...Object.entries(env).map(([name, value]) => `${name}=${value}`)],
    ...[bash ?? 'bash', '--norc', '-c', script, 'sandbox', boundary.directory, ...limits],
  ];
}
