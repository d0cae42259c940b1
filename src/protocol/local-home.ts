import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** Where a machine's own server keeps things, which is also how local clients find it. */
export interface LocalHome {
  configFile: string;
  policyFile: string;
  /** Private to the user, and hidden from every sandbox. */
  stateDirectory: string;
  addressFile: string;
  logFile: string;
}

/** The content of `addressFile`, written once the server listens. */
export interface ServerAddress {
  pid: number;
  url: string;
  token: string;
}

export function localHome(override: string | undefined): LocalHome {
  const usual = envPaths('agency', { suffix: '' });
  const stateDirectory = override ? resolve(override) : usual.data;
  const configDirectory = override ? stateDirectory : usual.config;
  return {
    configFile: join(configDirectory, 'config.yaml'),
    policyFile: join(configDirectory, 'policy.yaml'),
    stateDirectory,
    addressFile: join(stateDirectory, 'server.json'),
    logFile: join(stateDirectory, 'server.log'),
  };
}

/** The exit code of `agency serve` when another server has the same home. */
export const EXIT_ALREADY_RUNNING = 75;

/** What the last server wrote. After a crash it is still there. */
export function readAddress(home: LocalHome): ServerAddress | undefined {
  try {
    return JSON.parse(readFileSync(home.addressFile, 'utf8'));
  } catch {
    return undefined;
  }
}
