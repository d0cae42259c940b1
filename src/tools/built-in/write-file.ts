import * as z from 'zod';
import { splitLines } from '../../memory/lines.ts';
import { plural } from '../../protocol/text.ts';
import type { FileState } from '../../workspace/files.ts';
import { inStyleOf } from '../editing/edits.ts';
import { conflictIn, openTarget, prepareWrite, WriteResult } from '../editing/writes.ts';
import { FilePath, WRITABLE } from '../file-access.ts';
import { LARGE_FILE, linesRead, versionIn } from '../reading/sight.ts';
import { defineTool, type ToolContext } from '../tool.ts';

export const writeFile = defineTool({
  name: 'write_file',
  description: 'Create a file, or replace all of one that you have read.',
  role: 'editor',
  risk: 'write',
  roots: WRITABLE,
  input: z.strictObject({
    path: FilePath.refine(
      (path) => !path.endsWith('/'),
      'name a file; its folders are made for it',
    ),
    content: z.string(),
  }),
  output: WriteResult,
  title: ({ path }) => `Write ${path}`,

  async prepare({ path, content: text }, context) {
    const { workspace } = context;
    const target = await openTarget(path, context);
    const { location, before } = target;
    const shared = before && location.zone !== 'scratch';
    const large = shared && before.content.length > LARGE_FILE;
    if (shared && holdsUnseenChanges(before, location.path, context)) {
      // A plain read of a large file gives its outline, which would not do.
      throw conflictIn(path, large ? 'line_range "1-"' : 'it');
    }
    if (large) {
      demandRead(path, linesRead(context.seen.get(location.path), before.version.hash));
    }

    const masked = before ? inStyleOf(before.content, text) : Buffer.from(text);
    const output = before
      ? `Replaced ${path}, which had ${plural(splitLines(String(before.content)).length, 'line')}.`
      : `Created ${path}.`;
    return prepareWrite(target, { masked, output, known: true }, workspace);
  },
});

/** Since the agent read the file or, if it never did, since the task began. */
function holdsUnseenChanges(file: FileState, path: string, { seen, ledger }: ToolContext): boolean {
  const known = versionIn(seen.get(path));
  return known ? known !== file.version.hash : file.stats.ctimeMs > ledger.startedAt;
}

function demandRead(path: string, lines: number): void {
  if (lines === Infinity) return;
  throw new Error(
    `Nothing was written: you have not read all of ${path}. Use edit_file, or first read line_range "${lines + 1}-".`,
  );
}
