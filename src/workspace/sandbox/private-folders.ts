import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { WorkspaceSpec } from '../../protocol/task.ts';
import { existing, isWithin, upToRepositoryTop } from '../paths.ts';

/** Other programs' sockets and scratch files live here, so a task gets its own of each. */
export const PRIVATE = ['/tmp', '/var/tmp', '/run'];

/** Toolchains and repositories that happen to lie in a private folder must still be readable. */
export function lentPaths({ root, toolchain }: WorkspaceSpec): string[] {
  const named = Object.values(toolchain)
    .flatMap((value) => value.split(':'))
    .filter((path) => path.startsWith('/') && existsSync(path))
    .map((path) =>
      resolve(basename(path) === 'bin' && dirname(path) !== '/tmp' ? dirname(path) : path),
    );
  const paths = [...new Set([...named, ...existing(named), ...upToRepositoryTop(root)])].filter(
    (path) => PRIVATE.some((folder) => path.startsWith(`${folder}/`)) && !isWithin(root, path),
  );
  return outermost(paths);
}

/** Those that lie in none of the others. */
export function outermost(paths: string[]): string[] {
  return paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));
}
