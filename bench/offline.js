import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Installs the peers, and runs this program again with `--offline`, in a network with nothing but
 * loopback, so that none calls home or waits to.
 */
export function installAndGoOffline(folder, packages) {
  const isInstalled = (name) =>
    existsSync(join(folder, 'node_modules', name.slice(0, name.lastIndexOf('@'))));
  if (!packages.every(isInstalled)) {
    execFileSync('npm', ['install', '--prefix', folder, ...packages], { stdio: 'inherit' });
  }
  const asRoot = process.getuid() === 0 ? [] : ['--map-root-user'];
  const again = ['sh', '-c', 'ip link set lo up && exec "$@" --offline', 'sh', ...process.argv];
  process.exitCode = spawnSync('unshare', [...asRoot, '--net', ...again], {
    stdio: 'inherit',
  }).status;
}
