import { join } from 'node:path';
import type { Boundary, Sandbox } from './sandbox.ts';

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

type Setting = Pick<Boundary, 'toolchain' | 'temp' | 'cache' | 'variables'>;

/** The variables that every command gets. */
export function commandEnvironment(sandbox: Sandbox, setting: Setting): Record<string, string> {
  const { toolchain, temp, cache } = setting;
  const caches = Object.fromEntries(CACHES.map((name) => [name, join(cache, name)]));
  return {
    PATH: SYSTEM_PATH,
    ...toolchain,
    ...UNATTENDED,
    ...caches,
    TMPDIR: sandbox.temp ?? temp,
  };
}
