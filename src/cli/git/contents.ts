import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { gitMode, LINK_MODE } from '../../protocol/changes.ts';
import { codeOf } from '../../protocol/errors.ts';
import type { Content } from '../../protocol/merge.ts';

export function readContent(path: string): Content | null {
  try {
    const stats = fs.lstatSync(path);
    if (stats.isSymbolicLink()) return { mode: LINK_MODE, bytes: fs.readlinkSync(path, 'buffer') };
    return stats.isFile()
      ? { mode: gitMode(stats.mode.toString(8)), bytes: fs.readFileSync(path) }
      : null;
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null;
    throw error;
  }
}

/** Into an empty folder. Folders come first, so that nothing is written through one. */
export function writeContents(folder: string, contents: ReadonlyMap<string, Content | null>): void {
  for (const [name, content] of contents) {
    if (content) fs.mkdirSync(dirname(join(folder, name)), { recursive: true });
  }
  for (const [name, content] of contents) {
    if (content?.mode === LINK_MODE) fs.symlinkSync(content.bytes, join(folder, name));
    else if (content) {
      const mode = Number.parseInt(content.mode, 8) & 0o777;
      fs.writeFileSync(join(folder, name), content.bytes, { mode, flag: 'wx' });
    }
  }
}
