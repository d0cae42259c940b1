import { resolve } from 'node:path';
import { messageOf } from '../../protocol/errors.ts';
import { plural } from '../../protocol/text.ts';
import { ChangeSet, type FileChange, ToolResult } from '../../protocol/tools.ts';
import { applyChanges, progressOf } from '../../workspace/changes/apply.ts';
import { isWithin } from '../../workspace/paths.ts';
import { defineTool } from '../tool.ts';

/** No agent has this tool. The server calls it with what a person has seen in a preview. */
export const applyChangesTool = defineTool({
  name: 'apply_changes',
  description: 'Carry out an undo or a merge.',
  role: 'editor',
  risk: 'write',
  roots: ['workspace', 'outside'],
  input: ChangeSet,
  output: ToolResult.pick({ status: true, output: true, changes: true }),
  title: ({ changes }) => `Write ${plural(changes.length, 'file')}`,

  async prepare({ changes, since }, { workspace: { folder, blobs }, lease }) {
    const files = changes.map(({ path }) => resolve(folder, path));
    await lease([folder, ...files.filter((file) => !isWithin(folder, file))]);
    const at = (progress: string) => (change: FileChange) =>
      progressOf(folder, change) === progress;
    const overtaken = changes.find(at('overtaken'));
    if (overtaken) throw new Error(`${overtaken.path} has just changed. Nothing more was written.`);

    // After a crash, some have been made.
    const due = changes.filter(at('due'));
    return {
      intent: { kind: 'write', changes: due },
      run: () =>
        applyChanges(blobs, folder, due, since).then(
          () => ({ status: 'ok', output: `Wrote ${plural(due.length, 'file')}.`, changes: due }),
          (error) => ({
            status: 'error',
            output: messageOf(error),
            changes: due.filter(at('made')),
          }),
        ),
    };
  },
});
