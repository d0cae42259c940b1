import type { Environment } from '../protocol/environment.ts';
import type { Route } from '../protocol/models.ts';
import { newId, sha256 } from '../store/hashes.ts';

/** Keys pasted from a file often bring a line ending along. */
export function readKey(env: Environment, variable: string): string | undefined {
  return env[variable]?.trim() || undefined;
}

/** Salted and cut short: enough to tell two values apart, and no use for finding one. */
function fingerprint(env: Environment, variable: string, salt = newId(4)): string {
  return `${salt}:${sha256(salt + readKey(env, variable)).slice(0, 8)}`;
}

export function fingerprintsOf(
  env: Environment,
  variables: readonly string[],
): Route['fingerprints'] {
  return Object.fromEntries(variables.map((variable) => [variable, fingerprint(env, variable)]));
}

/** The variables that are not, in `env`, what they were when their fingerprints were taken. */
export function changedVariables(
  holders: readonly Pick<Route, 'fingerprints'>[],
  env: Environment,
): string[] {
  const changed = holders
    .flatMap(({ fingerprints }) => Object.entries(fingerprints))
    .filter(([variable, known]) => fingerprint(env, variable, known.split(':')[0]) !== known);
  return [...new Set(changed.map(([variable]) => variable))];
}

export function missingKeys(routes: readonly Route[], env: Environment): string[] {
  const variables = new Set(routes.flatMap(({ key_env }) => key_env ?? []));
  return [...variables].filter((variable) => !readKey(env, variable));
}
