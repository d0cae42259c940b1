import { dirname } from 'node:path';
import * as z from 'zod';
import { pageBounds, pageOf, splitLines } from '../../memory/lines.ts';
import { covers } from '../../protocol/roles.ts';
import { clip } from '../../protocol/text.ts';
import { ToolResult } from '../../protocol/tools.ts';
import { listFolder, readFile as read } from '../../workspace/files.ts';
import { isFolder } from '../../workspace/paths.ts';
import { demandText, FilePath, READABLE } from '../file-access.ts';
import { LineRange } from '../line-range.ts';
import { LARGE_FILE, sightAfter } from '../reading/sight.ts';
import { answer, type CallContext, defineTool } from '../tool.ts';

export const readFile = defineTool({
  name: 'read_file',
  description:
    'Read a file, or list a folder. Of a large file you get the outline, unless you give a symbol or line_range.',
  role: 'reader',
  risk: 'read',
  roots: READABLE,
  input: z.object({
    path: FilePath,
    line_range: LineRange.optional().describe('"10-40"; "1-" is all'),
    symbol: z.string().trim().max(300).optional().describe('"name" or "Class.name"'),
  }),
  output: ToolResult.pick({ status: true, output: true, seen: true }),
  title: ({ path, line_range, symbol }) =>
    `Read ${[path, symbol || line_range].filter(Boolean).join(':')}`,

  async prepare({ path: written, line_range, symbol }, context) {
    const { host, path } = await context.locate(written);
    if (isFolder(host)) {
      return answer({ output: pageOf(listFolder(host), line_range) });
    }
    const file = read(host);
    if (!file) throw new Error(`There is no ${written}. ${neighboursOf(host, written)}`);
    demandText(written, file.content);

    // Masking keeps every line in its place.
    const text = new TextDecoder().decode(context.workspace.masker.maskFile(path, file.content));
    const lines = splitLines(text);
    const style = { numbered: !editsFiles(context) };
    const large = file.content.length > LARGE_FILE;

    let structured: string | undefined;
    if (symbol || (large && !line_range)) {
      const { showOutline, showSymbol } = await import('../reading/structure.ts');
      const outline = await context.indexes.outline(path, text);
      const parsed = { path: written, lines, outline, style };
      structured = symbol ? showSymbol(parsed, symbol, line_range) : showOutline(parsed);
    }

    let { hash } = file.version;
    if (large) {
      const shown = structured ? undefined : pageBounds(lines, line_range);
      hash = sightAfter(context.seen.get(path), { hash, lines: lines.length }, shown);
    }
    return answer({ output: structured ?? pageOf(lines, line_range, style), seen: { path, hash } });
  },
});

/** Such an agent copies from what it reads, and line numbers would end up in its edits. */
function editsFiles({ allowed, role }: CallContext): boolean {
  return covers(role, 'editor') && allowed.some((tool) => /^(?:edit|write)_file$/.test(tool));
}

function neighboursOf(missing: string, written: string): string {
  let [folder, name] = [missing, written];
  while (!isFolder(folder)) [folder, name] = [dirname(folder), dirname(name)];
  return `${name}/ holds: ${clip(listFolder(folder).join(' '), 600)}`;
}
