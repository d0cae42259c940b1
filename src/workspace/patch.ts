import { isUtf8 } from 'node:buffer';
import { relative, resolve } from 'node:path';
import { formatPatch, type StructuredPatchHunk, structuredPatch } from 'diff';
import { looksBinary } from '../protocol/text.ts';
import type { FileChange, FileVersion } from '../protocol/tools.ts';
import type { Blobs } from '../store/blobs.ts';
import { upToRepositoryTop } from './paths.ts';

/** A diff takes time quadratic in the number of changes. Past this, the file is shown as replaced. */
const MAX_CHANGED_LINES = 2000;

/**
 * Joins a file's successive changes into one. If someone else changed it in between, they stay
 * apart, so that the other person's work is not shown as the task's.
 */
export function netChanges(changes: readonly FileChange[]): FileChange[] {
  const byPath = new Map<string, FileChange[]>();
  for (const change of changes) {
    const runs = byPath.get(change.path) ?? [];
    const last = runs.at(-1);
    if (last && same(last.after, change.before)) last.after = change.after;
    else runs.push({ ...change });
    byPath.set(change.path, runs);
  }
  return [...byPath.keys()]
    .sort()
    .flatMap((path) => byPath.get(path) ?? [])
    .filter(({ before, after }) => !same(before, after));
}

/** Like git, it names files from the top of the repository, so `git apply` finds them. */
export async function renderPatch(
  blobs: Blobs,
  root: string,
  changes: readonly FileChange[],
): Promise<string> {
  const top = upToRepositoryTop(root).at(-1) ?? root;
  const textOf = async (version: FileVersion | null) => {
    if (!version) return '';
    const content = version.omitted ? undefined : await blobs.get(version.hash);
    return content && isUtf8(content) && !looksBinary(content) ? String(content) : undefined;
  };

  let patch = '';
  for (const { path, before, after } of changes) {
    const [old, next] = [await textOf(before), await textOf(after)];
    const readable = old !== undefined && next !== undefined;
    const name = relative(top, resolve(root, path));
    patch += formatPatch({
      isGit: true,
      isCreate: !before,
      isDelete: !after,
      oldFileName: before ? `a/${name}` : '/dev/null',
      newFileName: after ? `b/${name}` : '/dev/null',
      oldHeader: undefined,
      newHeader: undefined,
      ...(before?.mode !== after?.mode && { oldMode: before?.mode, newMode: after?.mode }),
      hunks: readable ? hunksOf(old, next) : [],
    });
    if (!readable && before?.hash !== after?.hash) patch += 'Binary files differ\n';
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

function same(a: FileVersion | null, b: FileVersion | null): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}
