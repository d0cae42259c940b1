import { lstatSync, readFileSync } from 'node:fs';
import { portsOf } from '../network/loopback.ts';
import { existing, isWithin, realPath } from '../paths.ts';
import type { Mount, View } from './linux-init.ts';
import { openedMounts, openedPaths } from './opened.ts';
import { settingsMounts, storeMounts } from './package-stores.ts';
import { lentPaths, PRIVATE } from './private-folders.ts';
import { projectMounts } from './project-mounts.ts';
import type { Boundary, Sandbox } from './sandbox.ts';

const NAMESPACES = ['--mount', '--net', '--ipc', '--pid', '--kill-child', '--mount-proc'];
const USER_NAMESPACE = ['--map-current-user', '--keep-caps'];

/** Namespaces from util-linux's `unshare`, furnished by `linux-init.ts`. Nothing else is needed. */
export function linuxSandboxes(initProgram: string): Sandbox[] {
  const sandbox = (flags: string[]): Sandbox => ({
    name: 'Linux namespaces',
    standsIn: true,
    ownLoopback: true,
    temp: '/tmp',
    confine(boundary) {
      const view: View = { mounts: mountsFor(boundary), ports: portsOf(boundary) };
      return ['unshare', ...flags, process.execPath, initProgram, JSON.stringify(view)];
    },
  });
  const asUser = sandbox([...USER_NAMESPACE, ...NAMESPACES]);
  // Root needs no user namespace, and inside one could not write to a checkout of another user.
  return process.getuid?.() === 0 ? [sandbox(NAMESPACES), asUser] : [asUser];
}

/** What to lay over a read-only copy of the machine's files, parents first. */
function mountsFor(boundary: Boundary): Mount[] {
  const { root, temp, cache, hidden } = boundary;
  const bind = (target: string, writable: boolean, source = target): Mount => {
    return { target, source, writable };
  };
  const opened = openedPaths(boundary);
  const unopened = ({ target }: Mount) => !opened.some((path) => isWithin(path, target));

  const mounts: Mount[] = [
    ...existing(PRIVATE).map((target) =>
      target === '/run' ? { target } : bind(target, true, temp),
    ),
    ...lentPaths(boundary)
      .map((path) => bind(path, false, realPath(path)))
      .filter(unopened),
    ...storeMounts(boundary).filter(unopened),
    ...openedMounts(boundary),
    bind(cache, true),
    ...projectMounts(boundary),
    ...[...hidden, ...hostSockets()].filter((path) => path !== root).map((target) => ({ target })),
    ...settingsMounts(boundary),
  ];
  return mounts.sort((a, b) => a.target.split('/').length - b.target.split('/').length);
}

/** A read-only mount does not stop a connection to a socket on it, such as Docker's. */
function hostSockets(): string[] {
  const listed = readFileSync('/proc/net/unix', 'utf8').match(/(?<= \d+ )\/.*/g) ?? [];
  return existing([...new Set(listed)]).filter((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSocket(),
  );
}
