import fs from 'node:fs';
import { basename, dirname } from 'node:path';
import { LINK_MODE } from '../protocol/changes.ts';
import { codeOf } from '../protocol/errors.ts';
import type { FileVersion } from '../protocol/tools.ts';
import { sha256 } from '../store/hashes.ts';
import { inFolder, readEntry, withFile } from './files.ts';

const { O_WRONLY, O_TRUNC, O_NOFOLLOW, O_CREAT, O_EXCL } = fs.constants;

/** The file is no longer the version that the write was based on. */
export class WriteConflict extends Error {
  constructor(path: string) {
    super(`${path} has just been changed by someone else.`);
  }
}

/** The mode that a new file gets. */
export function usualMode(): FileVersion['mode'] {
  return `100${(0o666 & ~process.umask()).toString(8)}`;
}

/** Replaces the version with the hash `expected`, or no file, in one step. Its owner stays. */
export function replaceEntry(
  path: string,
  expected: string | undefined,
  content: Buffer,
  mode: FileVersion['mode'],
): void {
  makeFolder(dirname(path));
  inFolder(dirname(path), (folder) => {
    const current = readEntry(path);
    if (current?.version.hash !== expected) throw new WriteConflict(path);

    const target = `${folder}/${basename(path)}`;
    // Named for its file, so that the next try clears away one that a crash has left.
    const draft = `${folder}/.agency-${sha256(path).slice(0, 16)}.tmp`;
    fs.rmSync(draft, { force: true });
    if (!current) removeEmptyFolders(target);
    try {
      if (mode === LINK_MODE) fs.symlinkSync(content, draft);
      else writeDraft(draft, content, mode, current?.stats);
      fs.renameSync(draft, target);
    } catch (error) {
      fs.rmSync(draft, { force: true });
      // Only its owner can give a file to that owner, so a shared file is written in place.
      if (codeOf(error) !== 'EPERM') throw error;
      withFile(target, O_WRONLY | O_TRUNC | O_NOFOLLOW, (file) => fs.writeFileSync(file, content));
    }
  });
}

export function removeEntry(path: string, expected: string | undefined): void {
  inFolder(dirname(path), (folder) => {
    if (readEntry(path)?.version.hash !== expected) throw new WriteConflict(path);
    fs.unlinkSync(`${folder}/${basename(path)}`);
  });
}

function writeDraft(path: string, content: Buffer, mode: string, replaced?: fs.Stats): void {
  withFile(path, O_WRONLY | O_CREAT | O_EXCL, (descriptor) => {
    fs.writeFileSync(descriptor, content);
    if (replaced) fs.fchownSync(descriptor, replaced.uid, replaced.gid);
    fs.fchmodSync(descriptor, Number.parseInt(mode, 8));
  });
}

function removeEmptyFolders(path: string): void {
  if (!fs.lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) return;
  for (const name of fs.readdirSync(path)) removeEmptyFolders(`${path}/${name}`);
  fs.rmdirSync(path);
}

/** One level at a time, so that a link which has just been turned leads nowhere. */
function makeFolder(real: string): void {
  if (fs.existsSync(real)) return;
  makeFolder(dirname(real));
  inFolder(dirname(real), (parent) => fs.mkdirSync(`${parent}/${basename(real)}`));
}
