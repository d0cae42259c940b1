import { spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';

const works = (program, ...args) => spawnSync(program, args).status === 0;
const asUser = process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'];

/** Options that start a process as someone other than root. */
export const ORDINARY_USER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

/** Rustup's stand-ins on the PATH work only with the home that they were installed in. */
const rustRoot = spawnSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).stdout?.trim();
const FOLDERS = [...(rustRoot ? [join(rustRoot, 'bin')] : []), ...process.env.PATH.split(':')];

/** The folder of a program that works for anyone, with no settings of this machine's user. */
export function folderOf(program, ...args) {
  const options = {
    ...ORDINARY_USER,
    cwd: '/',
    env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin` },
  };
  return FOLDERS.find((folder) => spawnSync(join(folder, program), args, options).status === 0);
}

/** How to tell that each toolchain works. */
export const TOOLCHAINS = {
  npm: ['npm', '--version'],
  pnpm: ['pnpm', '--version'],
  yarn: ['yarn', '--version'],
  pytest: ['python3', '-c', 'import pytest, ensurepip'],
  uv: ['uv', '--version'],
  go: ['go', 'version'],
  cargo: ['cargo', '--version'],
  maven: ['mvn', '--version'],
};

/** What some suites need beyond Node and git, and whether this machine has it. */
const PROBES = {
  namespaces: () =>
    works('unshare', ...asUser, '--mount', '--net', '--pid', '--fork', '--mount-proc', 'true'),
  'a Node that an ordinary user can run': () =>
    spawnSync(process.execPath, ['-v'], ORDINARY_USER).status === 0,
  python3: () => works('python3', '-c', 'import venv'),
  openssl: () => works('openssl', 'version'),
  curl: () => works('curl', '--version'),
  tmux: () => works('tmux', '-V'),
  ...Object.fromEntries(
    Object.entries(TOOLCHAINS).map(([name, probe]) => [name, () => Boolean(folderOf(...probe))]),
  ),
};

export const has = (need) => PROBES[need]();

export const missing = () => Object.keys(PROBES).filter((need) => !has(need));
