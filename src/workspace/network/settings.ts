import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { WorkspaceSpec } from '../../protocol/task.ts';
import { readFile } from '../files.ts';
import { isWithin, realPath } from '../paths.ts';
import { withoutLogins } from '../toolchain.ts';

/** A package manager's settings file. It names mirrors, which commands need, and logins. */
export interface Settings {
  registry: string;
  path: string;
  /** What a command may see of it. */
  shown: string;
  /** Whether that is all of it. */
  whole: boolean;
}

const keeping = (lines: RegExp) => (text: string) => `${text.match(lines)?.join('\n') ?? ''}\n`;
const dropping = (parts: RegExp) => (text: string) => text.replace(parts, '');

const NPM = keeping(/^[ \t]*((@[\w.-]+:)?registry|cafile|strict-ssl|ignore-scripts)[ \t]*=.*/gm);
const PIP = keeping(
  /^(\[\w+\]|((extra[-_])?index[-_]url|find[-_]links|trusted[-_]host|cert)[ \t]*[=:].*(\r?\n[ \t]+\S.*)*)/gm,
);
const MAVEN = dropping(
  /<!--[\s\S]*?(-->|$)|<(servers|proxies|properties)\b[^>]*(?<!\/)>[\s\S]*?(<\/\2\s*>|$)/g,
);
const TOKEN_LINES = dropping(/^.*(token|password|secret).*/gim);

/** The settings that exist: the user's, then the machine's. */
export function settingsOf({ toolchain }: WorkspaceSpec): Settings[] {
  const home = toolchain.HOME ?? homedir();
  const config = toolchain.XDG_CONFIG_HOME ?? join(home, '.config');
  const cargo = toolchain.CARGO_HOME ?? join(home, '.cargo');
  const files = [
    ['npm', NPM, [`${home}/.npmrc`, '/usr/local/etc/npmrc', '/usr/etc/npmrc', '/etc/npmrc']],
    ['pypi', PIP, [`${config}/pip/pip.conf`, `${home}/.pip/pip.conf`, '/etc/pip.conf']],
    ['pypi', TOKEN_LINES, [`${config}/uv/uv.toml`]],
    ['cargo', TOKEN_LINES, [`${cargo}/config.toml`, `${cargo}/config`]],
    ['go', TOKEN_LINES, [`${config}/go/env`]],
    ['maven', MAVEN, [`${home}/.m2/settings.xml`]],
  ] as const;
  return files.flatMap(([registry, censor, paths]) =>
    paths.flatMap((path) => {
      const text = textOf(path);
      if (!text) return [];
      const shown = withoutLogins(censor(text));
      return { registry, path: realPath(path), shown, whole: shown.trim() === text.trim() };
    }),
  );
}

/** Empty for anything but a readable file that really lies in `folder`. */
export function textOf(path: string, folder = '/'): string {
  // Most are missing, and an exception costs ten times as much as asking.
  if (!existsSync(path)) return '';
  try {
    const real = realPath(path);
    return isWithin(folder, real) ? new TextDecoder().decode(readFile(real)?.content) : '';
  } catch {
    return '';
  }
}
