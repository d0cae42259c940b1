import * as z from 'zod';
import { SearchHit } from './index-methods.ts';

/** Linux takes no argument over 128 KiB. */
const MAX_COMMAND_BYTES = 120_000;

export const CommandLine = z
  .string()
  .regex(/^[^\0]+$/, 'give a command, with no NUL in it')
  .refine(
    (text) => new TextEncoder().encode(text).length <= MAX_COMMAND_BYTES,
    'too long; use write_file',
  );

export const FileVersion = z.object({
  hash: z.string(),
  mode: z
    .templateLiteral(['1', z.string()])
    .describe('In octal, such as 100644. A link is 120000.'),
  omitted: z.literal(true).optional().describe('The content was too large to keep.'),
});
export type FileVersion = z.infer<typeof FileVersion>;

export const FileChange = z.object({
  path: z.string().describe('Relative to the workspace root, or absolute if outside it.'),
  before: FileVersion.nullable(),
  after: FileVersion.nullable(),
  doubt: z
    .enum(['possibly_yours', 'probably_yours'])
    .optional()
    .describe(
      "A snapshot cannot say who wrote. With probably_yours, nothing suggests the task: it is not counted as the task's work.",
    ),
});
export type FileChange = z.infer<typeof FileChange>;

export const ChangeSet = z.object({
  changes: z.array(FileChange),
  since: z.number().describe('Folders that it empties go too, if they are not older than this.'),
});
export type ChangeSet = z.infer<typeof ChangeSet>;

/** Committed before a tool acts, so that a restarted server can tell what became of the call. */
export const ToolIntent = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('write'), changes: z.array(FileChange) }),
  z.object({
    kind: z.literal('command'),
    snapshot: z.string().optional().describe('Left out if the changes are thrown away.'),
    writes: z.array(z.string()).optional().describe('All that it can change, if that is known.'),
    approved: z
      .string()
      .optional()
      .describe(
        'A snapshot of what a person let it change, which may be ignored or outside the project.',
      ),
    risks: z.array(z.string()).optional().describe('A key for each part of high risk.'),
  }),
]);
export type ToolIntent = z.infer<typeof ToolIntent>;
export type CommandIntent = Extract<ToolIntent, { kind: 'command' }>;

export const ToolResult = z.object({
  status: z.enum(['ok', 'error', 'refused', 'interrupted', 'cancelled']),
  output: z.string().describe('What the model is told.'),
  exit_code: z.number().optional(),
  changes: z.array(FileChange).optional().describe("The call's change set."),
  seen: z
    .object({ path: z.string(), hash: z.string() })
    .optional()
    .describe(
      'The version of a file that the agent now knows. `:N` after the hash: only its first N lines.',
    ),
  log: z
    .object({ ref: z.string(), hash: z.string() })
    .optional()
    .describe('The raw output, if `output` is a digest of it.'),
  hits: z
    .array(SearchHit.pick({ path: true, start_line: true, end_line: true, name: true }))
    .optional()
    .describe('The first that a search found.'),
  snapshot: z.string().optional().describe('The state of the files after a command.'),
  lingering: z.boolean().optional().describe('Whether processes of the task are still running.'),
  blocked: z
    .object({ command: z.string(), hosts: z.array(z.string()) })
    .optional()
    .describe('The hosts that the command was kept from.'),
  in_doubt: z
    .array(z.string())
    .optional()
    .describe("The keys of all the task's risks whose outcome is unknown, if this call had any."),
  malformed: z.literal(true).optional().describe('The call had bad arguments, or named no tool.'),
  contested: z.string().optional().describe('The file that another agent is at work on.'),
});
export type ToolResult = z.infer<typeof ToolResult>;

export const Risk = z.enum(['read', 'write', 'execute', 'network', 'destroy']);
export type Risk = z.infer<typeof Risk>;

/** What a person is asked. A yes grants this and nothing else. */
export const Question = z.object({
  title: z.string(),
  reason: z.string(),
  paths: z.array(z.string()).optional().describe('Real paths, with links resolved.'),
  hosts: z.array(z.string()).optional(),
  reach: z.string().optional().describe('All that the call can touch after a yes.'),
  risk: Risk.optional(),
  patterns: z
    .array(z.string())
    .optional()
    .describe('What "always" would allow, if it is on offer.'),
});
export type Question = z.infer<typeof Question>;

/** What a job knows from the start of its parent's calls. */
export const Bequest = z.object({
  logs: z.record(z.string(), z.string()).describe('The blob of each ref.'),
  made: z.array(z.string()).describe('The files that the task has made.'),
  in_doubt: z.array(z.string()).optional(),
  started_at: z.number(),
});
export type Bequest = z.infer<typeof Bequest>;
