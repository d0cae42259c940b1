import { constants, type Dirent } from 'node:fs';
import fs from 'node:fs/promises';
import { join, relative } from 'node:path';
import { codeOf } from '../../protocol/errors.ts';
import { MIB } from '../../protocol/limits.ts';
import { IgnoreRules } from '../ignore-rules.ts';

/** An ignored folder within these is copied, and a larger one borrowed. */
const SMALL = { entries: 200, bytes: 16 * MIB };
const MAX_IGNORED_FILE_BYTES = 256 * MIB;
/** Python's caches name the files that they came from. */
const NEVER_COPIED = ['.git', '__pycache__', '.pytest_cache'];

/**
 * Copies a project as it is now, uncommitted work and all. Returns its large ignored folders, such
 * as `node_modules`, which are left empty for the sandbox to fill. Nothing in `hidden` is copied.
 */
export async function copyProject(from: string, to: string, hidden: readonly string[]) {
  const borrowed: string[] = [];

  /** Without rules, the folder is within an ignored one. */
  async function copyFolder(folder: string, inherited?: IgnoreRules): Promise<void> {
    const rules = inherited?.within(folder);
    await fs.mkdir(join(to, relative(from, folder)), { recursive: true });
    await Promise.all(
      (await fs.readdir(folder, { withFileTypes: true })).map((entry) =>
        copyEntry(join(folder, entry.name), entry, rules).catch(unlessOutOfReach),
      ),
    );
  }

  async function copyEntry(path: string, entry: Dirent, rules?: IgnoreRules): Promise<void> {
    if (NEVER_COPIED.includes(entry.name) || hidden.includes(path)) return;
    const target = join(to, relative(from, path));
    const ignored = rules?.ignores(path, entry.isDirectory());
    if (entry.isSymbolicLink()) return fs.symlink(await fs.readlink(path), target);
    if (entry.isFile()) return copyFile(path, target, ignored ? MAX_IGNORED_FILE_BYTES : Infinity);
    if (!entry.isDirectory()) return;
    if (!ignored) return copyFolder(path, rules);
    if (await fits(path, { ...SMALL })) return copyFolder(path);
    borrowed.push(relative(from, path));
    await fs.mkdir(target);
  }

  await copyFolder(from, IgnoreRules.around(from));
  return borrowed.sort();
}

/** Times are kept, so that build tools go on trusting what they have built. */
async function copyFile(path: string, target: string, maxBytes: number): Promise<void> {
  const { size, atimeMs, mtimeMs } = await fs.lstat(path);
  if (size > maxBytes) return;
  await fs.copyFile(path, target, constants.COPYFILE_FICLONE);
  await fs.utimes(target, atimeMs / 1000, mtimeMs / 1000);
}

async function fits(folder: string, room: typeof SMALL): Promise<boolean> {
  const names = await fs.readdir(folder);
  room.entries -= names.length;
  for (const name of names) {
    if (room.entries < 0) return false;
    const stats = await fs.lstat(join(folder, name));
    room.bytes -= stats.size;
    if (stats.isDirectory() && !(await fits(join(folder, name), room))) return false;
  }
  return room.bytes >= 0;
}

/** Files come and go during a copy, and some are not ours to read. */
function unlessOutOfReach(error: unknown): void {
  if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'EACCES') throw error;
}
