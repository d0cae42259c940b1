import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { MIB } from '../protocol/limits.ts';
import { unlessUnreadable } from './paths.ts';

const MAX_BYTES = 256 * MIB;

/** Where git keeps the data of the checkout at `top`, and what that shares with other worktrees. */
export function gitFolders(top: string): { own: string; common: string } {
  const textOf = (file: string) => String(readIfFile(file) ?? '').trim();
  const own = resolve(top, /^gitdir: (.+)/.exec(textOf(join(top, '.git')))?.[1] ?? '.git');
  return { own, common: resolve(own, textOf(join(own, 'commondir'))) };
}

/** A command can leave anything in the place of one of git's files. */
export function readIfFile(file: string): Buffer | undefined {
  return unlessUnreadable(() => {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_BYTES ? readFileSync(file) : undefined;
  });
}
