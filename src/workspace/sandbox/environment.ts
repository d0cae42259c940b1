import { join } from 'node:path';
import { networkSwitches, proxyVariables } from '../network/variables.ts';
import { storeVariables } from './package-stores.ts';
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
  npm_config_update_notifier: 'false',
};

const CACHES = ['npm_config_cache', 'PIP_CACHE_DIR', 'UV_CACHE_DIR', 'GOCACHE', 'CCACHE_DIR'];

type Setting = Pick<Boundary, 'root' | 'toolchain' | 'temp' | 'cache' | 'variables' | 'hosts'>;

/** The variables that are the same for each command, and are no secret. */
export function plainEnvironment(sandbox: Sandbox, setting: Setting): Record<string, string> {
  const { toolchain, temp, cache } = setting;
  const caches = Object.fromEntries(CACHES.map((name) => [name, join(cache, name)]));
  const env = {
    PATH: SYSTEM_PATH,
    ...toolchain,
    ...UNATTENDED,
    ...caches,
    ...storeVariables(setting),
    TMPDIR: sandbox.temp ?? temp,
  };
  return { ...env, ...(sandbox.ownLoopback && proxyVariables(env)) };
}

/** All the variables that a command gets, if `hosts` are opened for it. */
export function commandEnvironment(
  sandbox: Sandbox,
  setting: Setting,
  hosts: string[] = [],
): Record<string, string> {
  return {
    ...plainEnvironment(sandbox, setting),
    ...setting.variables,
    ...networkSwitches(setting.hosts ?? [], hosts),
  };
}
