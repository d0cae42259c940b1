import { existsSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { codeOf } from '../protocol/errors.ts';

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? folder : `${folder}/`);
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Where a write to `path` would land, even if the file or the target of its link is yet to be. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT') throw error;
  }
  const parent = realPath(dirname(path));
  const entry = join(parent, basename(path));
  const dangling = lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink();
  return dangling ? realPath(resolve(parent, readlinkSync(entry))) : entry;
}

/** The real paths of those that exist, once each. */
export function existing(paths: readonly string[]): string[] {
  return [...new Set(paths.filter(existsSync).map(realPath))];
}

/** `directory` and its ancestors up to the top of its git repository, if it is in one. */
export function upToRepositoryTop(directory: string): string[] {
  const folders = [directory];
  for (let folder = directory; !existsSync(join(folder, '.git')); folders.push(folder)) {
    if (folder === dirname(folder)) return [directory];
    folder = dirname(folder);
  }
  return folders;
}
