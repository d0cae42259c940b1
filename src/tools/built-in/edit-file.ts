import * as z from 'zod';
import { readFile } from '../../workspace/files.ts';
import { applyEdits } from '../editing/edits.ts';
import { prepareWrite } from '../editing/writes.ts';
import { demandText, FilePath, locateForWriting } from '../file-access.ts';
import { defineTool } from '../tool.ts';

const Edit = z.object({
  old: z.string().min(1, 'give the text to replace; write_file makes a new file'),
  new: z.string(),
  all: z.boolean().optional(),
});

export const editFile = defineTool({
  name: 'edit_file',
  description:
    'Replace text in a file. Each "old" is short and unique, unless "all" is set. Edits apply in order, all or none.',
  role: 'editor',
  risk: 'write',
  input: z.object({ path: FilePath, edits: z.array(Edit).min(1).max(200) }),
  title: ({ path }) => `Edit ${path}`,

  async prepare({ path, edits }, context) {
    const { workspace, ledger } = context;
    const location = locateForWriting(path, context);
    const before = readFile(location.real);
    if (!before) throw new Error(`There is no ${path}. Use write_file to make it.`);
    demandText(path, before.content);

    // The edits go onto the file as it is now, so what others changed elsewhere in it stays.
    const content = applyEdits(before.content, edits);
    if (content.equals(before.content)) throw new Error(`These edits leave ${path} as it is.`);
    const known = ledger.seen.get(location.path) === before.version.hash;
    return prepareWrite({ location, before, content, known, output: `Edited ${path}.` }, workspace);
  },
});
