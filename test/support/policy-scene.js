import {
  lstatSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll } from 'vitest';
import { judgeCommand } from '../../src/tools/policy/judge.ts';
import { isWithin, realPath } from '../../src/workspace/paths.ts';
import { writeFiles } from './files.js';

/** A project and a home on disk, for commands to be judged against. None of them is ever run. */
const top = realpathSync(mkdtempSync(join(tmpdir(), 'agency-policy-')));
afterAll(() => rmSync(top, { recursive: true }));

export const root = join(top, 'project');
export const home = join(top, 'home');
const empty = (names) => Object.fromEntries(names.split(' ').map((name) => [name, '']));
writeFiles(home, empty('data/a.csv other/a .ssh/id .bashrc'));
writeFiles(root, {
  ...empty('notes.txt src/app.js src/__pycache__/a.pyc dist/a.js .git/config .agency/config.yaml'),
  ...empty('build.sh bin/test .venv/bin/pip .venv/bin/own-tool node_modules/.bin/own-cli'),
  ...empty('mine.txt mine/a.log mine/b.log 中文.txt'),
  'node_modules/@own/cli/package.json': '',
  'a b.txt': '',
});
mkdirSync(join(root, 'hollow'));
symlinkSync(home, join(root, 'link'));
symlinkSync(home, join(root, 'mine-link'));

const attempt = (act, fallback) => {
  try {
    return act();
  } catch {
    return fallback;
  }
};

function resolve(path, followLast) {
  const names = path.split('/').filter(Boolean);
  return names.reduce((folder, name, at) => {
    const next = name === '..' ? dirname(folder) : join(folder, name);
    return followLast || at < names.length - 1 ? attempt(() => realPath(next), next) : next;
  }, '/');
}

function zone(real) {
  const under = (...folders) => folders.some((folder) => isWithin(folder, real));
  if (under(join(root, '.git'), join(root, '.agency'))) return 'protected';
  if (under(root)) return 'workspace';
  if (under(join(home, '.ssh'))) return 'secret';
  if (under(top)) return 'outside';
  if (under(realPath('/tmp'), '/dev/null')) return 'scratch';
  return /^\/(private\/)?(etc|usr|bin|dev|var)\b/.test(real) ? 'system' : 'outside';
}

export const scene = {
  root,
  directory: root,
  env: { HOME: home, PATH: `${root}/.venv/bin:/usr/bin`, BUILD_DIR: join(home, 'data') },
  resolve,
  zone,
  list: (folder) => attempt(() => readdirSync(folder), []),
  owner(real) {
    if (!attempt(() => lstatSync(real))) return 'nobody';
    return real.startsWith(join(root, 'mine')) ? 'task' : 'user';
  },
  hostsOf: (registry) => [`${registry}.example.com`],
  remoteHosts: (name = 'origin') => (name === 'origin' ? ['git.example.com'] : []),
};

export const judge = (command, ...layers) =>
  judgeCommand(
    command,
    scene,
    layers.map((layer) => ({ allow: [], ask: [], deny: [], ...layer })),
  );

/** The kind of the first concern, or `allow`. */
export const outcome = (command, ...layers) =>
  judge(command, ...layers).concerns[0]?.kind ?? 'allow';
