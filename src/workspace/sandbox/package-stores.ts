import { mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { settingsOf } from '../network/settings.ts';
import { existing, isFolder, isWithin } from '../paths.ts';
import { hiddenByUser } from '../secrets.ts';
import type { Mount } from './linux-init.ts';
import { outermost } from './private-folders.ts';
import { layersOf } from './project-mounts.ts';
import type { Boundary } from './sandbox.ts';

/** Not a variable, but a property that `MAVEN_OPTS` sets. */
const MAVEN_STORE = 'maven.repo.local';

type Toolchain = Boundary['toolchain'];

/** Where tools keep the packages that builds read in place, and how to send each tool elsewhere. */
function storesOf(toolchain: Toolchain) {
  const { HOME = homedir(), CARGO_HOME, GOPATH, GRADLE_USER_HOME } = toolchain;
  return [
    { variable: 'CARGO_HOME', folder: CARGO_HOME ?? join(HOME, '.cargo') },
    { variable: 'GOPATH', folder: join(GOPATH?.split(':')[0] || join(HOME, 'go'), 'pkg') },
    { variable: 'GOMODCACHE', folder: toolchain.GOMODCACHE },
    { variable: 'GRADLE_USER_HOME', folder: GRADLE_USER_HOME ?? join(HOME, '.gradle') },
    { variable: MAVEN_STORE, folder: join(HOME, '.m2') },
  ];
}

/** A store that the user does not have yet is begun in the project's cache. */
export function storeVariables(toolchain: Toolchain, cache: string): Record<string, string> {
  const absent = storesOf(toolchain).filter(({ folder }) => folder && !isFolder(folder));
  const { [MAVEN_STORE]: repository, ...variables } = Object.fromEntries(
    absent.map(({ variable }) => [variable, join(cache, variable)]),
  );
  // Java does not go by `HOME`, and Maven splits its options at every space.
  const options = Object.entries({ 'user.home': toolchain.HOME, [MAVEN_STORE]: repository })
    .filter(([, path]) => path && !/\s/.test(path))
    .map(([name, path]) => `-D${name}=${path}`);
  return { ...variables, MAVEN_OPTS: [...options, toolchain.MAVEN_OPTS ?? ''].join(' ').trim() };
}

/** The others are copy-on-write: commands use what is there, and what they add stays the project's. */
export function storeMounts({ toolchain, root, cache, hidden }: Boundary): Mount[] {
  const folders = storesOf(toolchain).flatMap(({ folder }) => folder ?? []);
  return (
    outermost(existing(folders))
      .filter((path) => isFolder(path) && !isWithin(path, root))
      .filter((path) => ![root, ...hidden].some((other) => isWithin(other, path)))
      // Beside the cache, since commands can write in it.
      .map((path) => ({ target: path, source: path, layers: layersOf(`${cache}.layers`, path) }))
  );
}

/** In place of each hidden settings file, a copy without its logins, unless the user hid it. */
export function settingsMounts(boundary: Boundary): Mount[] {
  const { scratch, hidden } = boundary;
  const wanted = existing(hiddenByUser(boundary));
  const replaced = outermost(hidden).filter((path) => !wanted.includes(path));
  const folder = join(scratch, 'settings');
  return settingsOf(boundary)
    .filter(({ path }) => replaced.includes(path))
    .map(({ path, shown }, index) => {
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, String(index)), shown);
      return { target: path, source: join(folder, String(index)) };
    });
}
