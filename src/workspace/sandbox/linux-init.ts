/**
 * The first process in a task's new namespaces. It builds the task's view of the files, gives up
 * the power to change that view, and becomes the command line that follows its first argument.
 */
import fs from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../protocol/errors.ts';
import * as linux from './linux-calls.ts';

/** Shows `source` at `target`. With no source, it hides what is at `target`. */
export interface Mount {
  target: string;
  source?: string;
  writable?: boolean;
}

const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'].map((name) => `/dev/${name}`);
const DEVICE_LINKS = {
  fd: '/proc/self/fd',
  stdin: '/proc/self/fd/0',
  stdout: '/proc/self/fd/1',
  stderr: '/proc/self/fd/2',
  ptmx: 'pts/ptmx',
};

/** What root needs to work on other users' files and processes. None reaches past a mount. */
const KEPT_CAPABILITIES = { CHOWN: 0, DAC_OVERRIDE: 1, FOWNER: 3, KILL: 5, SETGID: 6, SETUID: 7 };

const { READ_ONLY, NO_SETUID, NO_DEVICES } = linux;

function buildView(mounts: Mount[]): void {
  // Sources are taken first, while they are still visible and writable.
  const sourced = mounts.map(({ target, source, writable }) => {
    if (!source) return { target };
    const tree = linux.cloneTree(source);
    linux.restrict(tree, NO_SETUID | NO_DEVICES | (writable ? 0 : READ_ONLY));
    return { target, tree, isFolder: fs.lstatSync(source).isDirectory() };
  });
  const devices = DEVICES.filter(fs.existsSync).map(
    (path) => [path, linux.cloneTree(path)] as const,
  );

  linux.restrict('/', READ_ONLY | NO_SETUID | NO_DEVICES);
  buildDevices(devices);

  const emptied: string[] = [];
  for (const { target, tree, isFolder } of sourced) {
    const there = fs.lstatSync(target, { throwIfNoEntry: false });
    if (tree !== undefined) {
      makeMountPoint(target, there ? undefined : isFolder);
      linux.attachTree(tree, target);
    } else if (there?.isDirectory()) {
      linux.mountNew('tmpfs', target, 'mode=755,size=1m');
      emptied.push(target);
    } else if (there) {
      linux.attachTree(linux.cloneTree('/dev/null'), target);
    }
  }
  // Left writable until now, so that mount points could be made in them.
  for (const target of ['/dev', ...emptied]) linux.restrict(target, READ_ONLY, false);
}

/** Root could write to a disk's device even on a read-only mount, so only harmless ones exist. */
function buildDevices(devices: (readonly [string, number])[]): void {
  linux.mountNew('tmpfs', '/dev', 'mode=755,size=1m');
  for (const [path, tree] of devices) {
    fs.writeFileSync(path, '');
    linux.restrict(tree, READ_ONLY);
    linux.attachTree(tree, path);
  }
  for (const [name, target] of Object.entries(DEVICE_LINKS)) fs.symlinkSync(target, `/dev/${name}`);
  for (const folder of ['/dev/shm', '/dev/pts']) fs.mkdirSync(folder);
  linux.mountNew('tmpfs', '/dev/shm', 'mode=1777,size=1g');
  linux.mountNew('devpts', '/dev/pts', 'newinstance,ptmxmode=666,mode=620');
}

function makeMountPoint(target: string, isFolder: boolean | undefined): void {
  const parent = dirname(target);
  fs.mkdirSync(parent, { recursive: true });
  // The task's /tmp outlasts a sandbox. A link left in it must not steer the next one's mounts.
  if (fs.realpathSync(parent) !== parent) throw new Error(`${parent} has become a link`);
  if (isFolder) fs.mkdirSync(target);
  else if (isFolder === false) fs.writeFileSync(target, '');
}

try {
  const [mounts = '[]', ...argv] = process.argv.slice(2);
  buildView(JSON.parse(mounts));
  linux.raiseLoopback();
  linux.keepOnlyCapabilities(Object.values(KEPT_CAPABILITIES));
  linux.become(argv, [0, 1, 2, 3]);
} catch (error) {
  fs.writeSync(2, `${messageOf(error)}\n`);
  process.exit(125);
}
