import { type Environment, readKey } from '../models/credentials.ts';
import type { Route } from '../protocol/models.ts';

/** A shorter one is a stand-in, such as "ollama", and would match ordinary text. */
const MIN_KEY_LENGTH = 16;
const MASK = /\[hidden value of \w+\]/;

/** Projects keep keys in files such as `.env`, from where a task's own would reach the log. */
export function maskKeys(text: string, routes: readonly Route[], env: Environment = {}): string {
  return routes.reduce((masked, { key_env }) => {
    const key = key_env && readKey(env, key_env);
    if (!key || key.length < MIN_KEY_LENGTH) return masked;
    return masked.replaceAll(key, `[hidden value of ${key_env}]`);
  }, text);
}

/** A model that rewrites such a file would put the mask in the key's place. */
export function demandNoNewMask(before: Buffer | undefined, after: Buffer): void {
  const mask = MASK.exec(String(after))?.[0];
  if (!mask || before?.includes(mask)) return;
  throw new Error(`Nothing was written: ${mask} stands for a secret. Edit around that line.`);
}
