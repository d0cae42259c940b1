import { isUtf8 } from 'node:buffer';
import { relative, resolve } from 'node:path';
import { formatPatch, type StructuredPatchHunk, structuredPatch } from 'diff';
import { gitMode } from '../../protocol/changes.ts';
import { MAX_CHANGED_LINES } from '../../protocol/merge.ts';
import { looksBinary } from '../../protocol/text.ts';
import type { FileChange, FileVersion } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import { shareEventLoop } from '../../store/slices.ts';
import { repositoryTop } from '../paths.ts';

type Contents = Pick<Blobs, 'get'>;

/** Nothing if it is binary or was not kept. A file that does not exist is empty. */
export async function textOf(blobs: Contents, version: FileVersion | null) {
  if (!version) return '';
  const content = version.omitted ? undefined : await blobs.get(version.hash);
  return content && isUtf8(content) && !looksBinary(content) ? String(content) : undefined;
}

/** Nothing unless both sides are text. */
export async function hunksOfChange(blobs: Contents, { before, after }: FileChange) {
  await shareEventLoop();
  const [old, next] = [await textOf(blobs, before), await textOf(blobs, after)];
  return old === undefined || next === undefined ? undefined : hunksOf(old, next);
}

/** Like git, it names files from the top of the repository, so `git apply` finds them. */
export async function renderPatch(
  blobs: Contents,
  root: string,
  changes: readonly FileChange[],
): Promise<string> {
  const top = repositoryTop(root);
  let patch = '';
  for (const change of changes) {
    const { path, before, after } = change;
    const hunks = await hunksOfChange(blobs, change);
    const [oldMode, newMode] = [before, after].map((side) =>
      side ? gitMode(side.mode) : undefined,
    );
    const name = relative(top, resolve(root, path));
    patch += formatPatch({
      isGit: true,
      isCreate: !before,
      isDelete: !after,
      oldFileName: before ? `a/${name}` : '/dev/null',
      newFileName: after ? `b/${name}` : '/dev/null',
      oldHeader: undefined,
      newHeader: undefined,
      ...(oldMode !== newMode && { oldMode, newMode }),
      hunks: hunks ?? [],
    });
    if (!hunks && before?.hash !== after?.hash) patch += 'Binary files differ\n';
  }
  return patch;
}

function hunksOf(old: string, next: string): StructuredPatchHunk[] {
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES };
  const found = structuredPatch('', '', old, next, undefined, undefined, options);
  if (found) return found.hunks;

  const [removed, added] = [marked('-', old), marked('+', next)];
  const size = (lines: string[]) => lines.filter((line) => !line.startsWith('\\')).length;
  const lines = [...removed, ...added];
  return [{ oldStart: 1, oldLines: size(removed), newStart: 1, newLines: size(added), lines }];
}

function marked(sign: string, text: string): string[] {
  const lines = text.split('\n').map((line) => sign + line);
  return lines.at(-1) === sign ? lines.slice(0, -1) : [...lines, '\\ No newline at end of file'];
}
