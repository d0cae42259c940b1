import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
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
  for (let folder = directory; !isRepository(folder); folders.push(folder)) {
    if (folder === dirname(folder)) return [directory];
    folder = dirname(folder);
  }
  return folders;
}

/** Other agents' sandboxes put an empty `.git` in /tmp and the like, to guard the name. */
function isRepository(folder: string): boolean {
  const git = join(folder, '.git');
  return existsSync(git) && unlessUnreadable(() => readdirSync(git))?.length !== 0;
}

export function repositoryTop(directory: string): string {
  return upToRepositoryTop(directory).at(-1) ?? directory;
}

/** The same place in another folder. A path that is not in `from` stays as it is. */
export function moved(path: string, from: string, to: string): string {
  return isWithin(from, path) ? join(to, relative(from, path)) : path;
}

/** A project that itself lies in a hidden folder is not hidden from its own task. */
export function hides(secret: string, path: string, root: string): boolean {
  return isWithin(secret, path) && !(isWithin(root, path) && isWithin(secret, root));
}

/** Files come and go, and some are not ours to read. */
export function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
