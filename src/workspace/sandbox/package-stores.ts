import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { settingsOf } from '../network/settings.ts';
import { existing, isFolder, isWithin } from '../paths.ts';
import { hiddenByUser } from '../secrets.ts';
import type { Mount } from './linux-init.ts';
import { outermost } from './private-folders.ts';
import { layersOf } from './project-mounts.ts';
import type { Boundary } from './sandbox.ts';

type Toolchain = Boundary['toolchain'];

/** Where tools keep the packages that builds read in place, by the name of the setting for it. */
function storesOf(toolchain: Toolchain): Record<string, string> {
  const { HOME = homedir(), XDG_DATA_HOME = join(HOME, '.local/share'), GOMODCACHE } = toolchain;
  return {
    CARGO_HOME: toolchain.CARGO_HOME ?? join(HOME, '.cargo'),
    GOPATH: join(toolchain.GOPATH?.split(':')[0] || join(HOME, 'go'), 'pkg'),
    ...(GOMODCACHE && { GOMODCACHE }),
    GRADLE_USER_HOME: toolchain.GRADLE_USER_HOME ?? join(HOME, '.gradle'),
    PNPM_HOME: toolchain.PNPM_HOME ?? join(XDG_DATA_HOME, 'pnpm'),
    maven: join(HOME, '.m2'),
  };
}

/** A store that the user does not have yet is begun in the project's cache. */
export function storeVariables({
  toolchain,
  root,
  cache,
}: Pick<Boundary, 'toolchain' | 'root' | 'cache'>): Record<string, string> {
  const stores = storesOf(toolchain);
  const absent = Object.entries(stores).filter(([, folder]) => !isFolder(folder));
  const { maven, ...moved } = Object.fromEntries(absent.map(([name]) => [name, join(cache, name)]));

  // Java does not go by `HOME`, and Maven splits its options at every space.
  const options = Object.entries({ 'user.home': toolchain.HOME, 'maven.repo.local': maven })
    .filter(([, path]) => path && !/\s/.test(path))
    .map(([name, path]) => `-D${name}=${path}`);
  // Unless told, pnpm leaves a store that it cannot link from. npm warns of this setting.
  const pnpm = existsSync(join(root, 'pnpm-lock.yaml')) && (moved.PNPM_HOME ?? stores.PNPM_HOME);
  return {
    ...moved,
    ...(pnpm && { npm_config_store_dir: join(pnpm, 'store') }),
    MAVEN_OPTS: [...options, toolchain.MAVEN_OPTS ?? ''].join(' ').trim(),
  };
}

/** The others are copy-on-write: commands use what is there, and what they add stays the project's. */
export function storeMounts({ toolchain, root, cache, hidden }: Boundary): Mount[] {
  return (
    outermost(existing(Object.values(storesOf(toolchain))))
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
