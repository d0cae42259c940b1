import * as z from 'zod';
import { Query } from '../../protocol/index-methods.ts';
import { FilePath } from '../../protocol/scalars.ts';
import { headline } from '../../protocol/text.ts';
import { ToolResult } from '../../protocol/tools.ts';
import { READABLE } from '../file-access.ts';
import { answer, defineTool } from '../tool.ts';

export const codeSearch = defineTool({
  name: 'code_search',
  description:
    'Find code by a question in words, a name (definition, then uses), exact text or a regular expression. Lower case matches any case.',
  role: 'reader',
  risk: 'read',
  roots: READABLE,
  input: z.object({
    query: Query,
    scope: FilePath.optional().describe('folder, file or glob'),
    limit: z.int().min(1).optional(),
  }),
  output: ToolResult.pick({ status: true, output: true, hits: true }),
  title: ({ query, scope }) => `Search ${scope ? `${scope} ` : ''}for ${headline(query, 200)}`,

  async prepare(input, context) {
    const { searchForModel } = await import('../search/for-model.ts');
    return answer(await searchForModel(input, context));
  },
});
