import * as z from 'zod';
import { splitLines } from '../../memory/lines.ts';
import { plural } from '../../protocol/text.ts';
import { type FileState, readFile } from '../../workspace/files.ts';
import { inStyleOf } from '../editing/edits.ts';
import { conflictIn, prepareWrite } from '../editing/writes.ts';
import { FilePath, locateForWriting } from '../file-access.ts';
import { defineTool, type Ledger } from '../tool.ts';

export const writeFile = defineTool({
  name: 'write_file',
  description: 'Create a file, or replace all of one that you have read.',
  role: 'editor',
  risk: 'write',
  input: z.object({
    path: FilePath.refine(
      (path) => !path.endsWith('/'),
      'name a file; its folders are made for it',
    ),
    content: z.string(),
  }),
  title: ({ path }) => `Write ${path}`,

  async prepare({ path, content: text }, context) {
    const { workspace, ledger } = context;
    const location = locateForWriting(path, context);
    const before = readFile(location.real);
    if (before && holdsUnseenChanges(before, location.path, ledger)) throw conflictIn(path);

    const content = before ? inStyleOf(before.content, text) : Buffer.from(text);
    const output = before
      ? `Replaced ${path}, which had ${plural(splitLines(String(before.content)).length, 'line')}.`
      : `Created ${path}.`;
    return prepareWrite({ location, before, content, output, known: true }, workspace);
  },
});

/** Since the agent read the file or, if it never did, since the task began. */
function holdsUnseenChanges(file: FileState, path: string, { seen, startedAt }: Ledger): boolean {
  const known = seen.get(path);
  return known ? known !== file.version.hash : file.stats.ctimeMs > startedAt;
}
