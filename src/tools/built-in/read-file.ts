import { dirname, relative } from 'node:path';
import * as z from 'zod';
import { LineRange, pageOf, splitLines } from '../../memory/lines.ts';
import { clip } from '../../protocol/text.ts';
import { listFolder, readFile as read } from '../../workspace/files.ts';
import { isFolder } from '../../workspace/paths.ts';
import { demandText, FilePath, locateForReading } from '../file-access.ts';
import { answer, defineTool, type ToolContext } from '../tool.ts';

export const readFile = defineTool({
  name: 'read_file',
  description: 'Read a file, or list a folder. A long file comes in pages.',
  role: 'reader',
  risk: 'read',
  input: z.object({ path: FilePath, line_range: LineRange.optional().describe('e.g. "10-40"') }),
  title: ({ path, line_range }) => `Read ${path}${line_range ? `:${line_range}` : ''}`,

  async prepare({ path: written, line_range }, context) {
    const { real, path } = locateForReading(written, context);
    if (isFolder(real)) {
      return answer({ output: pageOf(listFolder(real), line_range) });
    }
    const file = read(real);
    if (!file) throw new Error(`There is no ${written}. ${neighboursOf(real, context)}`);
    demandText(written, file.content);

    const lines = splitLines(new TextDecoder().decode(file.content));
    return answer({ output: pageOf(lines, line_range), seen: { path, hash: file.version.hash } });
  },
});

function neighboursOf(missing: string, { workspace }: ToolContext): string {
  let folder = dirname(missing);
  while (!isFolder(folder)) folder = dirname(folder);
  const name = relative(workspace.spec.directory, folder) || '.';
  return `${name}/ holds: ${clip(listFolder(folder).join(' '), 600)}`;
}
