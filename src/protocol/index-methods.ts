import * as z from 'zod';

export const SearchHit = z.object({
  path: z.string().describe("Relative to the project's root."),
  start_line: z.number(),
  end_line: z.number(),
  name: z.string(),
  kind: z.string(),
  signature: z.string(),
  summary: z.string(),
  score: z.number(),
  text: z.string().describe('Its first lines as they are now, with secrets masked.'),
});
export type SearchHit = z.infer<typeof SearchHit>;

/** The methods of the code index. */
export const INDEX_METHODS = {} as const;
