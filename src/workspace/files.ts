import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { LINK_MODE } from '../protocol/changes.ts';
import { codeOf } from '../protocol/errors.ts';
import { MIB } from '../protocol/limits.ts';
import type { FileVersion } from '../protocol/tools.ts';
import { sha256 } from '../store/hashes.ts';

const MAX_FILE_BYTES = 16 * MIB;
const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK, O_DIRECTORY } = fs.constants;

export interface FileState {
  content: Buffer;
  version: FileVersion;
  stats: fs.Stats;
}

export function modeOf(stats: fs.Stats): FileVersion['mode'] {
  return stats.isSymbolicLink() ? LINK_MODE : (stats.mode.toString(8) as FileVersion['mode']);
}

/** Reads the file at a real path, or returns nothing if there is none. */
export function readFile(real: string): FileState | undefined {
  try {
    return inFolder(dirname(real), (folder) => readRegular(`${folder}/${basename(real)}`));
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    throw error;
  }
}

export function listFolder(real: string): string[] {
  return inFolder(real, (folder) => fs.readdirSync(folder, { withFileTypes: true }))
    .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
    .sort();
}

/**
 * Reads a file, or a link itself. What stands in its way (a folder in its place, or a file in that
 * of one of its folders) counts as nothing if `leaving` has all of it, and is an error otherwise.
 */
export function readEntry(
  path: string,
  leaving: ReadonlySet<string> | 'any' = new Set(),
): FileState | undefined {
  const obstacles = obstaclesTo(path);
  if (obstacles) {
    const staying = leaving === 'any' ? undefined : obstacles.find((each) => !leaving.has(each));
    if (staying) throw new Error(`${staying} is in its way.`);
    return undefined;
  }
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isSymbolicLink()) return readFile(path);
  const content = fs.readlinkSync(path, 'buffer');
  return { content, stats, version: { hash: sha256(content), mode: LINK_MODE } };
}

function obstaclesTo(path: string): string[] | undefined {
  for (let at = path.indexOf('/', 1); at > 0; at = path.indexOf('/', at + 1)) {
    const stats = fs.lstatSync(path.slice(0, at), { throwIfNoEntry: false });
    if (!stats?.isDirectory()) return stats && [path.slice(0, at)];
  }
  return fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory() ? filesIn(path) : undefined;
}

export function filesIn(folder: string): string[] {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    return entry.isDirectory() ? filesIn(path) : path;
  });
}

function readRegular(path: string): FileState {
  // Without O_NONBLOCK, opening a named pipe would hang the server.
  return withFile(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK, (descriptor) => {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('It is not a regular file.');
    if (stats.size > MAX_FILE_BYTES) {
      throw new Error(
        `It is over ${MAX_FILE_BYTES / MIB} MiB. Use a command, such as sed or grep.`,
      );
    }
    const content = fs.readFileSync(descriptor);
    return { content, stats, version: { hash: sha256(content), mode: modeOf(stats) } };
  });
}

/**
 * A background command could swap a folder for a link after its path was judged. On Linux the
 * folder is held open and used through its descriptor, so the judgement still holds.
 */
export function inFolder<Result>(real: string, use: (folder: string) => Result): Result {
  if (process.platform !== 'linux') return use(real);
  return withFile(real, O_RDONLY | O_DIRECTORY, (descriptor) => {
    const held = `/proc/self/fd/${descriptor}`;
    if (fs.readlinkSync(held) !== real) throw new Error('Its folder has just been moved.');
    return use(held);
  });
}

export function withFile<Result>(
  path: string,
  flags: number,
  use: (descriptor: number) => Result,
): Result {
  const descriptor = fs.openSync(path, flags, 0o600);
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
