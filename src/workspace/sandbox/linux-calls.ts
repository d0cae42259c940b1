import { getSystemErrorName } from 'node:util';
import koffi from 'koffi';

const libc = koffi.load(null);

/** These have the same numbers on every architecture, and older C libraries do not wrap them. */
const OPEN_TREE = 428;
const MOVE_MOUNT = 429;
const MOUNT_SETATTR = 442;

const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100;
const AT_EMPTY_PATH = 0x1000;
const AT_RECURSIVE = 0x8000;
const OPEN_TREE_CLONE = 1;
const OPEN_TREE_CLOEXEC = 0x80000;
const MOVE_MOUNT_F_EMPTY_PATH = 4;

export const READ_ONLY = 1;
export const NO_SETUID = 2;
export const NO_DEVICES = 4;

type Argument = number | string | Buffer | string[];

/** Calls a function of the C library, and throws if it fails. */
function call(name: string, ...args: Argument[]): number {
  const types = args.map((arg) => {
    if (typeof arg === 'number') return 'long';
    if (typeof arg === 'string') return 'str';
    return Array.isArray(arg) ? 'const char **' : 'void *';
  });
  const values = args.map((arg) => (Array.isArray(arg) ? [...arg, null] : arg));
  const result: number = libc.func(name, 'int', types)(...values);
  if (result !== -1) return result;
  const subject = args.filter((arg) => typeof arg !== 'object').join(' ');
  throw new Error(`${name} ${subject}: ${getSystemErrorName(-koffi.errno())}`);
}

/** Copies the mounts at `path`, as they are now, to be attached later. A link is not followed. */
export function cloneTree(path: string): number {
  const flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_SYMLINK_NOFOLLOW;
  return call('syscall', OPEN_TREE, AT_FDCWD, path, flags);
}

export function attachTree(tree: number, target: string): void {
  call('syscall', MOVE_MOUNT, tree, '', AT_FDCWD, target, MOVE_MOUNT_F_EMPTY_PATH);
  call('close', tree);
}

/** Restricts a cloned tree and all below it, or the mount at a path. */
export function restrict(mount: number | string, attributes: number, recursive = true): void {
  const request = Buffer.from(new BigUint64Array([BigInt(attributes), 0n, 0n, 0n]).buffer);
  const [descriptor, path] = typeof mount === 'number' ? [mount, ''] : [AT_FDCWD, mount];
  const flags = AT_EMPTY_PATH | (recursive ? AT_RECURSIVE : 0);
  call('syscall', MOUNT_SETATTR, descriptor, path, flags, request, request.length);
}

export function mountNew(
  type: 'tmpfs' | 'devpts' | 'overlay',
  target: string,
  options: string,
): void {
  call('mount', type, target, type, NO_SETUID, options);
}

/** The lock lasts while any process has the descriptor. */
export function tryLock(descriptor: number): boolean {
  const [LOCK_EX, LOCK_NB] = [2, 4];
  return libc.func('flock', 'int', ['int', 'int'])(descriptor, LOCK_EX | LOCK_NB) === 0;
}

export function raiseLoopback(): void {
  const [AF_INET, SOCK_DGRAM, SIOCSIFFLAGS, IFF_UP] = [2, 2, 0x8914, 1];
  const request = Buffer.alloc(40);
  request.write('lo');
  request.writeUInt16LE(IFF_UP, 16);
  const socket = call('socket', AF_INET, SOCK_DGRAM, 0);
  call('ioctl', socket, SIOCSIFFLAGS, request);
  call('close', socket);
}

/** Gives up every other capability, for good: no later program can gain one. */
export function keepOnlyCapabilities(kept: number[]): void {
  const [PR_SET_NO_NEW_PRIVS, CAPABILITY_VERSION_3] = [38, 0x20080522];
  const mask = kept.reduce((bits, capability) => bits | (1 << capability), 0);
  const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer);
  call('prctl', PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  call('capset', words(CAPABILITY_VERSION_3, 0), words(mask, mask, 0, 0, 0, 0));
}

/** Replaces this process, in a session of its own, and undoes what Node changed at its start. */
export function become(argv: string[], descriptors: number[]): void {
  const [F_SETFD, F_SETFL, SIGPIPE, SIGXFSZ, SIG_DFL] = [2, 4, 13, 25, 0];
  for (const descriptor of descriptors) {
    call('fcntl', descriptor, F_SETFD, 0);
    call('fcntl', descriptor, F_SETFL, 0);
  }
  for (const signal of [SIGPIPE, SIGXFSZ]) call('signal', signal, SIG_DFL);
  call('setsid');
  call('execv', argv[0] ?? '', argv);
}
