import { spawnSync } from 'node:child_process';

const works = (program, ...args) => spawnSync(program, args).status === 0;
const asUser = process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'];

/** Options that start a process as someone other than root. */
export const ORDINARY_USER = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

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
};

export const has = (need) => PROBES[need]();

export const missing = () => Object.keys(PROBES).filter((need) => !has(need));
