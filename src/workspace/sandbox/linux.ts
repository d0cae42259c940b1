import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { existing, isWithin, realPath } from '../paths.ts';
import type { Mount } from './linux-init.ts';
import { lentPaths, PRIVATE } from './private-folders.ts';
import type { Boundary, Sandbox } from './sandbox.ts';

const NAMESPACES = ['--mount', '--net', '--ipc', '--pid', '--kill-child', '--mount-proc'];
const USER_NAMESPACE = ['--map-current-user', '--keep-caps'];

/** Namespaces from util-linux's `unshare`, furnished by `linux-init.ts`. Nothing else is needed. */
export function linuxSandboxes(initProgram: string): Sandbox[] {
  const sandbox = (flags: string[]): Sandbox => ({
    name: 'Linux namespaces',
    standsIn: false,
    temp: '/tmp',
    confine: (boundary) => [
      'unshare',
      ...flags,
      process.execPath,
      initProgram,
      JSON.stringify(mountsFor(boundary)),
    ],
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
  const git = join(root, '.git');
  const guarded = [...boundary.guarded, ...existing(boundary.guarded)];

  const mounts: Mount[] = [
    ...existing(PRIVATE).map((target) =>
      target === '/run' ? { target } : bind(target, true, temp),
    ),
    ...lentPaths(boundary).map((path) => bind(path, false, realPath(path))),
    bind(cache, true),
    bind(root, true),
    // A mount point cannot be renamed, so the guarded paths below it cannot be moved aside.
    ...(existsSync(git) ? [bind(git, true)] : []),
    ...[...new Set(guarded)]
      .filter((path) => isWithin(root, path))
      .map((path) =>
        bind(path, false, path === join(root, '.agency') ? configFolder(boundary) : path),
      ),
    ...[...hidden, ...hostSockets()].filter((path) => path !== root).map((target) => ({ target })),
  ];
  return mounts.sort((a, b) => a.target.split('/').length - b.target.split('/').length);
}

/** `git clean` and `git stash -u` fail on an empty folder that they cannot remove. */
function configFolder({ root, scratch }: Boundary): string {
  const own = join(root, '.agency');
  if (!lstatSync(own).isDirectory() || readdirSync(own).length > 0) return own;
  const standIn = join(scratch, 'no-config');
  mkdirSync(standIn, { recursive: true });
  writeFileSync(join(standIn, '.gitignore'), '*\n');
  return standIn;
}

/** A read-only mount does not stop a connection to a socket on it, such as Docker's. */
function hostSockets(): string[] {
  const listed = readFileSync('/proc/net/unix', 'utf8').match(/(?<= \d+ )\/.*/g) ?? [];
  return existing([...new Set(listed)]).filter((path) =>
    lstatSync(path, { throwIfNoEntry: false })?.isSocket(),
  );
}
