import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { gitFolders } from './git-folders.ts';
import { upToRepositoryTop } from './paths.ts';

export const PROJECT_CONFIG = '.agency/config.yaml';

const MANIFESTS =
  'package.json pyproject.toml setup.py pytest.ini Cargo.toml go.mod pom.xml gradlew'.split(' ');

/** The nearest folder of the repository with our config, else with a manifest, else its top. */
export function projectRoot(directory: string): string {
  const folders = foldersAround(directory);
  const nearestWith = (names: string[]) =>
    folders.find((folder) => names.some((name) => existsSync(join(folder, name))));
  return nearestWith([PROJECT_CONFIG]) ?? nearestWith(MANIFESTS) ?? folders.at(-1) ?? directory;
}

/** The packages of one repository share their sessions. */
export function wholeProject(root: string): string {
  return foldersAround(root).at(-1) ?? root;
}

/** A repository's notes also hold in the worktrees that git has made of it. */
export function mainCheckout(root: string): string {
  const top = wholeProject(root);
  const { common } = gitFolders(top);
  return basename(common) === '.git' ? dirname(common) : top;
}

function foldersAround(directory: string): string[] {
  const above = upToRepositoryTop(directory).slice(1);
  // Some people keep their whole home in git.
  return [directory, ...(above.includes(homedir()) ? [] : above)];
}
