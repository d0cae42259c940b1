import { dirname } from 'node:path';
import * as z from 'zod';
import { LineRange, pageOf, splitLines } from '../../memory/lines.ts';
import { clip } from '../../protocol/text.ts';
import { ToolResult } from '../../protocol/tools.ts';
import { listFolder, readFile as read } from '../../workspace/files.ts';
import { isFolder } from '../../workspace/paths.ts';
import { demandText, FilePath, READABLE } from '../file-access.ts';
import { answer, defineTool } from '../tool.ts';

export const readFile = defineTool({
  name: 'read_file',
  description: 'Read a file, or list a folder. A long file comes in pages.',
  role: 'reader',
  risk: 'read',
  roots: READABLE,
  input: z.object({ path: FilePath, line_range: LineRange.optional().describe('e.g. "10-40"') }),
  output: ToolResult.pick({ status: true, output: true, seen: true }),
  title: ({ path, line_range }) => `Read ${path}${line_range ? `:${line_range}` : ''}`,

  async prepare({ path: written, line_range }, context) {
    const { host, path } = await context.locate(written);
    if (isFolder(host)) {
      return answer({ output: pageOf(listFolder(host), line_range) });
    }
    const file = read(host);
    if (!file) throw new Error(`There is no ${written}. ${neighboursOf(host, written)}`);
    demandText(written, file.content);

    const shown = context.workspace.masker.maskFile(path, file.content);
    const lines = splitLines(new TextDecoder().decode(shown));
    return answer({ output: pageOf(lines, line_range), seen: { path, hash: file.version.hash } });
  },
});

function neighboursOf(missing: string, written: string): string {
  let [folder, name] = [missing, written];
  while (!isFolder(folder)) [folder, name] = [dirname(folder), dirname(name)];
  return `${name}/ holds: ${clip(listFolder(folder).join(' '), 600)}`;
}
