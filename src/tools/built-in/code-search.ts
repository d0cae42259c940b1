import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import ignore from 'ignore';
import * as z from 'zod';
import { type FoundFile, filesAt } from '../../memory/walk.ts';
import { MIB } from '../../protocol/limits.ts';
import { listed, plural } from '../../protocol/text.ts';
import { ToolResult } from '../../protocol/tools.ts';
import { FilePath, READABLE } from '../file-access.ts';
import { searchExactly } from '../search/exact.ts';
import { listHits } from '../search/listing.ts';
import { BadPattern } from '../search/ripgrep.ts';
import { answer, type CallContext, defineTool } from '../tool.ts';

const LIMIT = { usual: 50, most: 300 };
const MAX_FILE_BYTES = 2 * MIB;
const TIMEOUT_MS = 30_000;
/** With none of these, a query is a name, a call or a sentence, even if it has dots and brackets. */
const REGEX_SIGNS = /[\\^$*+?|[{]/;

export const codeSearch = defineTool({
  name: 'code_search',
  description:
    'Find the lines that hold a text or, if none does, match it as a regular expression. Lower case matches any case.',
  role: 'reader',
  risk: 'read',
  roots: READABLE,
  input: z.object({
    query: z
      .string()
      .max(1000)
      .regex(/^[^\0\r\n]+$/, 'give one line of text'),
    scope: FilePath.optional().describe('folder, file or glob'),
    limit: z.int().min(1).optional().describe(`default ${LIMIT.usual} lines`),
  }),
  output: ToolResult.pick({ status: true, output: true }),
  title: ({ query, scope }) => `Search ${scope ? `${scope} ` : ''}for ${query}`,

  async prepare({ query, scope, limit = LIMIT.usual }, context) {
    const deadline = AbortSignal.timeout(TIMEOUT_MS);
    const signal = AbortSignal.any([context.signal, deadline]);
    try {
      const most = Math.min(limit, LIMIT.most);
      return answer({ output: await search(query, scope, most, { ...context, signal }) });
    } catch (error) {
      context.signal.throwIfAborted();
      if (deadline.aborted) throw new Error('The search takes too long. Narrow its scope.');
      if (!(error instanceof BadPattern)) throw error;
      throw new Error(`No line holds that text, and it is no regular expression: ${error.message}`);
    }
  },
});

async function search(
  source: string,
  scope: string | undefined,
  limit: number,
  context: CallContext,
): Promise<string> {
  const { workspace, signal } = context;
  const { directory } = workspace.spec;
  const all = await filesIn(scope ?? workspace.spec.root, context);
  const files = all.filter(({ size }) => size <= MAX_FILE_BYTES);
  const large = all.flatMap(({ real, size }) =>
    size > MAX_FILE_BYTES ? relative(directory, real) : [],
  );

  const find = (literal: boolean) => searchExactly({ source, literal }, files, workspace, signal);
  const mayBeRegex = REGEX_SIGNS.test(source);
  const asText = await find(true);
  const hits = asText.length === 0 && mayBeRegex ? await find(false) : asText;
  return [
    listHits(hits, limit, directory) || `No match in ${plural(files.length, 'file')}.`,
    asText.length > 0 && mayBeRegex && '[Found as text. Inside (?:…) it is a regular expression.]',
    large.length > 0 && `[Too large to search: ${listed(large, ', ', 3)}]`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** A glob is read as in a .gitignore, from the last folder before its first star or brace. */
async function filesIn(scope: string, { locate, workspace, signal }: CallContext) {
  const star = scope.search(/\*|\{[^{}]*,/);
  const cut = star < 0 ? scope.length : scope.lastIndexOf('/', star) + 1;
  const place = await locate(scope.slice(0, cut) || '.');
  if (!existsSync(place.host)) throw new Error(`There is no ${scope.slice(0, cut)}.`);
  const glob = star < 0 ? undefined : ignore().add(withoutBraces(scope.slice(cut)));

  const files: FoundFile[] = [];
  for await (const file of filesAt(place, workspace, signal)) {
    if (!glob || glob.ignores(relative(place.real, file.real))) files.push(file);
  }
  if (glob && files.length === 0) throw new Error(`No file matches ${scope}.`);
  return files;
}

/** Only the first two pairs, so that the patterns stay few. */
function withoutBraces(glob: string, pairs = 2): string[] {
  const [, before, choices, after] = /^([^{]*)\{([^{}]*)\}(.*)$/s.exec(glob) ?? [];
  if (!choices || pairs === 0) return [glob];
  return choices
    .split(',', 20)
    .flatMap((choice) => withoutBraces(before + choice + after, pairs - 1));
}
