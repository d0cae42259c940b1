import fs from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { sha256 } from '../../store/hashes.ts';
import { filesIn, readEntry } from '../files.ts';
import { gitFolders } from '../git-folders.ts';
import { isFolder, isWithin, realPath, upToRepositoryTop } from '../paths.ts';

const REFS = ['HEAD', 'packed-refs', 'refs', 'reftable'];
const SHARED = /^(packed-refs|refs|reftable|info|shallow)$/;
const PER_CHECKOUT = /^(HEAD|index|sharedindex\..*)$/;
/** The settings that would send git to another checkout, or to none. */
const ELSEWHERE = /^\s*(worktree|bare)\s*=.*$/gim;

/**
 * Gives a copy of the project a repository of its own, which reads the objects of the project's.
 * `git worktree` would write to the user's `.git`, share its branches, and run its hooks.
 */
export function copyRepository(from: string, to: string, hidden: readonly string[]): void {
  const folders = gitFolders(from);
  const [own = '', common = ''] = [folders.own, folders.common].map(realPath);
  // A command may have written the `.git` file that names them.
  const isHidden = (path: string) =>
    hidden.some((secret) => isWithin(secret, path) && !isWithin(secret, from));
  if (!isFolder(join(common, 'objects')) || !isFolder(own) || [own, common].some(isHidden)) return;

  const target = join(to, '.git');
  for (const [source, wanted] of [
    [common, SHARED],
    [own, PER_CHECKOUT],
  ] as const) {
    for (const name of fs.readdirSync(source).filter((each) => wanted.test(each))) {
      fs.cpSync(join(source, name), join(target, name), {
        recursive: true,
        verbatimSymlinks: true,
      });
    }
  }
  fs.mkdirSync(join(target, 'objects/info'), { recursive: true });
  const config = String(readEntry(join(common, 'config'), 'any')?.content ?? '');
  fs.writeFileSync(join(target, 'config'), config.replace(ELSEWHERE, ''));
  fs.symlinkSync(realPath(join(common, 'objects')), `${to}.objects`);
  fs.writeFileSync(join(target, 'objects/info/alternates'), `${to}.objects\n`);
}

/** Makes a place in `shelf` for a copy of `root`, where the same outer ignore rules apply. */
export function shelve(root: string, shelf: string): string {
  const [, ...above] = upToRepositoryTop(root);
  const top = above.at(-1);
  fs.mkdirSync(join(shelf, 'copy/.git'), { recursive: true, mode: 0o700 });
  if (!top) return join(shelf, 'copy/project');

  const rules = [join(top, '.git/info/exclude'), ...above.map((each) => join(each, '.gitignore'))];
  for (const file of rules.filter((each) => fs.existsSync(each))) {
    const target = join(shelf, 'copy', relative(top, file));
    fs.mkdirSync(dirname(target), { recursive: true });
    fs.copyFileSync(file, target);
  }
  return join(shelf, 'copy', relative(top, root));
}

/** Differs once a commit, a branch or a stash has been made in the copy. */
export function refsOf(folder: string): string {
  const git = join(folder, '.git');
  const files = REFS.flatMap((name) => {
    const path = join(git, name);
    return isFolder(path) && realPath(path) === path ? filesIn(path).sort() : path;
  });
  return sha256(JSON.stringify(files.map((file) => [file, readEntry(file, 'any')?.version.hash])));
}
