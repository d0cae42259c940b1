import type { Route } from '../protocol/models.ts';
import { newId, sha256 } from '../store/hashes.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Keys pasted from a file often bring a line ending along. */
export function readKey(env: Environment, variable: string): string | undefined {
  return env[variable]?.trim() || undefined;
}

/** Salted and cut short: enough to tell two keys apart, and no use for finding one. */
export function fingerprint(key: string, salt = newId(4)): string {
  return `${salt}:${sha256(salt + key).slice(0, 8)}`;
}

/** Whether `env` holds the very keys that the routes were resolved with. */
export function holdsSameKeys(routes: readonly Route[], env: Environment): boolean {
  return routes.every(({ key }) => {
    if (!key) return true;
    const [salt] = key.fingerprint.split(':');
    return fingerprint(readKey(env, key.env) ?? '', salt) === key.fingerprint;
  });
}

export function missingKeys(routes: readonly Route[], env: Environment): string[] {
  const variables = routes.flatMap(({ key }) => (key && !readKey(env, key.env) ? [key.env] : []));
  return [...new Set(variables)];
}
