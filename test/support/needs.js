import { spawnSync } from 'node:child_process';

const works = (program, ...args) => spawnSync(program, args).status === 0;
const asUser = process.getuid() === 0 ? [] : ['--map-current-user', '--keep-caps'];

/** What some suites need beyond Node and git, and whether this machine has it. */
const PROBES = {
  namespaces: () =>
    works('unshare', ...asUser, '--mount', '--net', '--pid', '--fork', '--mount-proc', 'true'),
  python3: () => works('python3', '-c', 'import venv'),
  openssl: () => works('openssl', 'version'),
  tmux: () => works('tmux', '-V'),
};

export const has = (need) => PROBES[need]();

export const missing = () => Object.keys(PROBES).filter((need) => !has(need));
