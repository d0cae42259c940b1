import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf } from '../protocol/errors.ts';
import { MIB } from '../protocol/limits.ts';
import type { FileVersion } from '../protocol/tools.ts';
import { newId, sha256 } from '../store/hashes.ts';

const MAX_FILE_BYTES = 16 * MIB;
const { O_RDONLY, O_WRONLY, O_TRUNC, O_NOFOLLOW, O_NONBLOCK, O_DIRECTORY, W_OK } = fs.constants;

export interface FileState {
  content: Buffer;
  version: FileVersion;
  stats: fs.Stats;
}

/** The file is no longer the version that the write was based on. */
export class WriteConflict extends Error {}

export function modeOf(stats: fs.Stats): FileVersion['mode'] {
  if (stats.isSymbolicLink()) return '120000';
  return stats.mode & 0o100 ? '100755' : '100644';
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

/** Replaces the version with the hash `expected`, or no file, in one step. Mode and owner stay. */
export function replaceFile(real: string, expected: string | undefined, content: Buffer): void {
  fs.mkdirSync(dirname(real), { recursive: true });
  inFolder(dirname(real), (folder) => {
    const current = readFile(real);
    if (current?.version.hash !== expected) throw new WriteConflict();

    const target = `${folder}/${basename(real)}`;
    const draft = `${folder}/.agency-${newId()}.tmp`;
    if (current) fs.accessSync(target, W_OK);
    const descriptor = fs.openSync(draft, 'wx', current ? 0o600 : 0o666);
    try {
      fs.writeFileSync(descriptor, content);
      if (current) {
        fs.fchownSync(descriptor, current.stats.uid, current.stats.gid);
        fs.fchmodSync(descriptor, current.stats.mode);
      }
      fs.renameSync(draft, target);
    } catch (error) {
      fs.rmSync(draft);
      // Only its owner can give a file to that owner, so a shared file is written in place.
      if (codeOf(error) !== 'EPERM') throw error;
      withFile(target, O_WRONLY | O_TRUNC | O_NOFOLLOW, (file) => fs.writeFileSync(file, content));
    } finally {
      fs.closeSync(descriptor);
    }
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
function inFolder<Result>(real: string, use: (folder: string) => Result): Result {
  if (process.platform !== 'linux') return use(real);
  return withFile(real, O_RDONLY | O_DIRECTORY, (descriptor) => {
    const held = `/proc/self/fd/${descriptor}`;
    if (fs.readlinkSync(held) !== real) throw new Error('Its folder has just been moved.');
    return use(held);
  });
}

function withFile<Result>(
  path: string,
  flags: number,
  use: (descriptor: number) => Result,
): Result {
  const descriptor = fs.openSync(path, flags);
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
