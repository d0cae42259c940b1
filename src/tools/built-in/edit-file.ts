import * as z from 'zod';
import { applyEdits } from '../editing/edits.ts';
import { openTarget, prepareWrite, WriteResult } from '../editing/writes.ts';
import { demandText, FilePath, WRITABLE } from '../file-access.ts';
import { defineTool } from '../tool.ts';

const Edit = z.strictObject({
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
  roots: WRITABLE,
  input: z.strictObject({ path: FilePath, edits: z.array(Edit).min(1).max(200) }),
  output: WriteResult,
  title: ({ path }) => `Edit ${path}`,

  async prepare({ path, edits }, context) {
    const { workspace, seen } = context;
    const target = await openTarget(path, context);
    const { location, before } = target;
    if (!before) throw new Error(`There is no ${path}. Use write_file to make it.`);
    demandText(path, before.content);

    // The edits go onto the file as it is now, so what others changed elsewhere in it stays.
    const shown = workspace.masker.maskFile(location.path, before.content);
    // The agent may quote a made-up secret that it has written itself.
    const asShown = (old: string) => (shown.includes(old) ? old : workspace.masker.mask(old));
    const masked = applyEdits(
      shown,
      edits.map((edit) => ({ ...edit, old: asShown(edit.old) })),
    );
    if (masked.equals(shown)) throw new Error(`These edits leave ${path} as it is.`);
    const known = seen.get(location.path) === before.version.hash;
    return prepareWrite(target, { masked, known, output: `Edited ${path}.` }, workspace);
  },
});
