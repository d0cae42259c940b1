import * as z from 'zod';

export const FileVersion = z.object({
  hash: z.string(),
  mode: z.enum(['100644', '100755', '120000']).describe('As in git: plain, executable or link.'),
  omitted: z.literal(true).optional().describe('The content was too large to keep.'),
});
export type FileVersion = z.infer<typeof FileVersion>;

export const FileChange = z.object({
  path: z.string().describe('Relative to the workspace root, or absolute if outside it.'),
  before: FileVersion.nullable(),
  after: FileVersion.nullable(),
});
export type FileChange = z.infer<typeof FileChange>;

/** Committed before a tool acts, so that a restarted server can tell what became of the call. */
export const ToolIntent = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('write'), change: FileChange }),
  z.object({ kind: z.literal('command'), snapshot: z.string() }),
]);
export type ToolIntent = z.infer<typeof ToolIntent>;

export const ToolResult = z.object({
  status: z.enum(['ok', 'error', 'refused', 'interrupted', 'cancelled']),
  output: z.string().describe('What the model is told.'),
  exit_code: z.number().optional(),
  changes: z.array(FileChange).optional().describe("The call's change set."),
  seen: z
    .object({ path: z.string(), hash: z.string() })
    .optional()
    .describe('The version of a file that the agent now knows.'),
  log: z
    .object({ ref: z.string(), hash: z.string() })
    .optional()
    .describe('The raw output, if `output` is a digest of it.'),
  snapshot: z.string().optional().describe('The state of the files after a command.'),
});
export type ToolResult = z.infer<typeof ToolResult>;

export const Risk = z.enum(['read', 'write', 'execute']);
export type Risk = z.infer<typeof Risk>;

/** What a person is asked. A yes grants this and nothing else. */
export const Question = z.object({
  title: z.string(),
  reason: z.string(),
  paths: z.array(z.string()).optional().describe('Real paths, with links resolved.'),
  risk: Risk.optional(),
});
export type Question = z.infer<typeof Question>;
