import type { Environment } from '../protocol/environment.ts';
import type { Route } from '../protocol/models.ts';
import { newId, sha256 } from '../store/hashes.ts';

export const AWS_KEYS = {
  id: 'AWS_ACCESS_KEY_ID',
  secret: 'AWS_SECRET_ACCESS_KEY',
  session: 'AWS_SESSION_TOKEN',
};

export interface Key {
  secret: string;
  /** With these, the secret signs a request to AWS, and is not sent. */
  id?: string;
  session?: string;
}

type Holder = Pick<Route, 'api' | 'key_env' | 'headers'>;

/** Keys pasted from a file often bring a line ending along. */
export function readKey(env: Environment, variable: string): string | undefined {
  return env[variable]?.trim() || undefined;
}

export function keyIn(env: Environment, route: Holder): Key | undefined {
  const secret = route.key_env && readKey(env, route.key_env);
  if (!secret) return undefined;
  if (!isSigned(route)) return { secret };
  return { secret, id: readKey(env, AWS_KEYS.id), session: readKey(env, AWS_KEYS.session) };
}

export function headersIn(env: Environment, { headers }: Holder) {
  if (!headers) return undefined;
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : readKey(env, value.env),
    ]),
  );
}

/** The variables that hold the route's secrets. */
export function secretVariables(route: Holder): string[] {
  const inHeaders = Object.values(route.headers ?? {}).flatMap((value) =>
    typeof value === 'string' ? [] : value.env,
  );
  return [isSigned(route) ? Object.values(AWS_KEYS) : (route.key_env ?? []), inHeaders].flat();
}

function isSigned({ api, key_env }: Holder): boolean {
  return api === 'bedrock' && key_env === AWS_KEYS.secret;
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

export function missingKeys(routes: readonly Holder[], env: Environment): string[] {
  const variables = new Set(routes.flatMap(secretVariables));
  // Long-lived AWS keys have no session.
  variables.delete(AWS_KEYS.session);
  return [...variables].filter((variable) => !readKey(env, variable));
}
