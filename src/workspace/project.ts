import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { upToRepositoryTop } from './paths.ts';

export const PROJECT_CONFIG = '.agency/config.yaml';

const MANIFESTS = [
  PROJECT_CONFIG,
  ...'package.json pyproject.toml setup.py pytest.ini Cargo.toml go.mod pom.xml gradlew'.split(' '),
];

/** The nearest folder of the repository that looks like a project, or else the repository. */
export function projectRoot(directory: string): string {
  const above = upToRepositoryTop(directory).slice(1);
  // Some people keep their whole home in git.
  const folders = [directory, ...(above.includes(homedir()) ? [] : above)];
  const isProject = (folder: string) => MANIFESTS.some((name) => existsSync(join(folder, name)));
  return folders.find(isProject) ?? folders.at(-1) ?? directory;
}
