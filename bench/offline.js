import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const APART = ['--net', '--pid', '--fork', '--kill-child', '--mount-proc'];

/**
 * Installs the peers, and runs this program again with `--offline`, in a network with nothing but
 * loopback, so that none calls home or waits to. Whatever they leave running ends with it.
 */
export function installAndGoOffline(folder, packages) {
  const isInstalled = (name) =>
    existsSync(join(folder, 'node_modules', name.slice(0, name.lastIndexOf('@'))));
  if (!packages.every(isInstalled)) {
    execFileSync('npm', ['install', '--prefix', folder, ...packages], { stdio: 'inherit' });
  }
  const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
  const again = ['sh', '-c', 'ip link set lo up && "$@" --offline; exit $?', 'sh', ...process.argv];
  process.exitCode = spawnSync('unshare', [...asRoot, ...APART, ...again], {
    stdio: 'inherit',
  }).status;
}
