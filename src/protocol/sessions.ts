import * as z from 'zod';
import { ROLES } from './roles.ts';
import { Status, TaskRecord } from './task.ts';

const Start = TaskRecord.pick({
  task_id: true,
  trace_id: true,
  user: true,
  entry_point: true,
  directory: true,
  subject_id: true,
  retry_of: true,
}).extend({
  project: z.string().describe('The repository, or else the root of the project.'),
  role: z.enum(ROLES),
  text: z.string().describe('What the user wrote. For a retry, its note.'),
  attachment: z.string().optional().describe('The start of the digest of what was piped in.'),
  time: z.string(),
});

const End = z.object({
  task_id: z.string(),
  status: Status,
  reply: z.string().describe('The last words of its agents.'),
  verdict: z.string().optional().describe("The server's own word on the checks, or on a failure."),
  files: z.array(z.string()).describe('Those that it changed.'),
  in_worktree: z.boolean().optional(),
});

/** A session's log is mostly the start and the end of each task. Its length is its version. */
export const SessionEntry = z.discriminatedUnion('type', [
  Start.extend({ type: z.literal('turn.started') }),
  End.extend({ type: z.literal('turn.ended') }),
  z.object({ type: z.literal('constraint.forgotten'), text: z.string() }),
]);
export type SessionEntry = z.infer<typeof SessionEntry>;

/** One task of a session. */
export const Turn = Start.extend({
  number: z.number(),
  end: End.omit({ task_id: true }).optional(),
  about: z
    .number()
    .optional()
    .describe('The number of the turn that it retries, undoes or merges.'),
  superseded: z.enum(['undone', 'retried']).optional(),
  forgotten: z
    .array(z.string())
    .optional()
    .describe('The constraints that a person dropped after it.'),
});
export type Turn = z.infer<typeof Turn>;

export const SessionSummary = z.object({
  session_id: z.string(),
  version: z.number(),
  title: z.string(),
  project: z.string(),
  updated_at: z.string(),
});
export type SessionSummary = z.infer<typeof SessionSummary>;

export const Statement = z.object({ turn: z.number(), text: z.string() });
export type Statement = z.infer<typeof Statement>;

export const Session = SessionSummary.extend({
  turns: z.array(Turn).describe('The last ones, oldest first.'),
  standing: z.array(Statement).describe("The user's constraints, which every agent is told."),
});
export type Session = z.infer<typeof Session>;

/** What is remembered about a project, across its sessions. */
export const Note = z.object({
  note_id: z.string(),
  text: z.string(),
  by: z.string(),
  created_at: z.string(),
});
export type Note = z.infer<typeof Note>;
