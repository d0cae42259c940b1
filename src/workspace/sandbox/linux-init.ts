/**
 * The first process in a task's new namespaces. It builds the task's view of the files and the
 * network, gives up the power to change it, and becomes the command line after its first argument.
 */
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { messageOf } from '../../protocol/errors.ts';
import * as linux from './linux-calls.ts';
import { copyOnWrite } from './linux-layers.ts';
import { handOverPorts } from './linux-ports.ts';

/** Shows `source` at `target`. With no source, it hides what is at `target`. */
export interface Mount {
  target: string;
  source?: string;
  writable?: boolean;
  /** Of the entries that a writable folder has, only these can be changed. */
  only?: string[];
  /** Makes it copy-on-write if the kernel can, with the changes kept in this folder. */
  layers?: string;
}

export interface View {
  mounts: Mount[];
  /** The ports of the loopback that the server answers. */
  ports: number[];
}

const MAX_SIBLINGS = 5000;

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

/** Returns the descriptors that must stay open for as long as the view is used. */
function buildView(mounts: Mount[]): number[] {
  const locks: number[] = [];
  // Sources are taken first, while they are still visible and writable.
  const sourced = mounts.map(({ target, source, writable, only, layers }) => {
    if (!source) return { target };
    const overlay = layers ? copyOnWrite(source, layers) : undefined;
    if (overlay) locks.push(overlay.lock);
    const tree = overlay?.tree ?? linux.cloneTree(source);
    linux.restrict(tree, NO_SETUID | NO_DEVICES | (writable || overlay ? 0 : READ_ONLY));
    return { target, tree, only, isFolder: fs.lstatSync(source).isDirectory() };
  });
  const devices = DEVICES.filter(fs.existsSync).map(
    (path) => [path, linux.cloneTree(path)] as const,
  );

  linux.restrict('/', READ_ONLY | NO_SETUID | NO_DEVICES);
  buildDevices(devices);

  const emptied: string[] = [];
  for (const { target, tree, only, isFolder } of sourced) {
    const there = fs.lstatSync(target, { throwIfNoEntry: false });
    if (tree !== undefined) {
      makeMountPoint(target, there ? undefined : isFolder);
      linux.attachTree(tree, target);
      if (only) freezeAllBut(only, target);
    } else if (there?.isDirectory()) {
      linux.mountNew('tmpfs', target, 'mode=755,size=1m');
      emptied.push(target);
    } else if (there) {
      linux.attachTree(linux.cloneTree('/dev/null'), target);
    }
  }
  // Left writable until now, so that mount points could be made in them.
  for (const target of ['/dev', ...emptied]) linux.restrict(target, READ_ONLY, false);
  return locks;
}

function freezeAllBut(names: string[], folder: string): void {
  const others = fs.readdirSync(folder).filter((name) => !names.includes(name));
  if (others.length > MAX_SIBLINGS) {
    throw new Error(`${folder} has over ${MAX_SIBLINGS} entries, too many to open just some`);
  }
  for (const path of others.map((name) => join(folder, name))) {
    const tree = linux.cloneTree(path);
    linux.restrict(tree, READ_ONLY);
    linux.attachTree(tree, path);
  }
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
  const [view = '', ...argv] = process.argv.slice(2);
  const { mounts, ports }: View = JSON.parse(view);
  const locks = buildView(mounts);
  linux.raiseLoopback();
  await handOverPorts(ports);
  linux.keepOnlyCapabilities(Object.values(KEPT_CAPABILITIES));
  linux.become(argv, [0, 1, 2, 3, ...locks]);
} catch (error) {
  fs.writeSync(2, `${messageOf(error)}\n`);
  process.exit(125);
}
