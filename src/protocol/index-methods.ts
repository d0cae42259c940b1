import * as z from 'zod';
import { VectorStatus } from './embeddings-config.ts';
import { LIMITS } from './limits.ts';
import { Environment, FilePath } from './scalars.ts';

export const Query = z
  .string()
  .max(LIMITS.goalCharacters)
  .regex(/\S/, 'say what to search for')
  .regex(/^[^\0]*$/, 'a query has no NUL in it')
  // Spaces may be part of a text, but a line break at its end is not.
  .overwrite((text) => (/[\r\n]/.test(text) ? text.trim() : text));

export const SearchHit = z.object({
  path: z.string(),
  start_line: z.number(),
  end_line: z.number(),
  name: z.string(),
  kind: z.string(),
  signature: z.string(),
  summary: z.string(),
  file_summary: z.string().describe('What its file says of itself, or else its main names.'),
  score: z.number().describe('0 if it was found by an exact match alone.'),
  matches: z
    .array(z.object({ line: z.number(), text: z.string() }))
    .optional()
    .describe('Its lines that match exactly, best first.'),
  text: z.string().describe('Its first lines as they are now, with secrets masked.'),
});
export type SearchHit = z.infer<typeof SearchHit>;

export const IndexStatus = z.object({
  folder: z.string(),
  files: z.number(),
  files_waiting: z.number().describe('Read, and yet to be parsed.'),
  lines: z.number(),
  blocks: z.number(),
  languages: z.record(z.string(), z.number()).describe('How many files each has.'),
  too_large: z.array(z.string()).describe('The files that are left out for their size.'),
  vectors: VectorStatus,
});
export type IndexStatus = z.infer<typeof IndexStatus>;

const Place = z.strictObject({
  directory: z.string().describe('Absolute. The index covers this folder.'),
  env: Environment.optional().describe("For the embedding model. Defaults to the server's own."),
});

/** The methods of the code index. */
export const INDEX_METHODS = {
  'index.search': {
    summary: 'Blocks of code for a question, a name, a text or a regular expression.',
    role: 'reader',
    input: Place.extend({
      query: Query,
      scope: FilePath.optional().describe('A folder, file or glob, named from `directory`.'),
      limit: z.int().min(1).max(LIMITS.searchHits).default(10),
    }),
    output: z.object({
      hits: z.array(SearchHit).describe('Best first, with paths named from `directory`.'),
      lines: z.number().describe('How many lines match exactly, up to 5,000.'),
      lines_shown: z.number().describe('How many of those the hits hold.'),
      too_large: IndexStatus.shape.too_large,
    }),
  },
  'index.build': {
    summary: 'Brings an index up to date, vectors and all, and says what it holds.',
    role: 'reader',
    input: Place,
    output: IndexStatus,
  },
  'index.status': {
    summary: 'What an open index holds so far. It does not wait.',
    role: 'reader',
    input: Place,
    output: IndexStatus,
  },
} as const;
