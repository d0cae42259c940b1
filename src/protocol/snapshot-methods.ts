import * as z from 'zod';
import { TaskEvent } from './events.ts';
import { Id } from './scalars.ts';
import { TaskRecord } from './task.ts';
import { ToolResult } from './tools.ts';

const PlanProgress = z.object({
  id: z.string(),
  goal: z.string(),
  status: z.enum(['due', 'running', 'done', 'stuck', 'failed']),
  task_id: z.string().optional().describe('The job that does it, if it has one.'),
});
export type PlanProgress = z.infer<typeof PlanProgress>;

const Outcome = z.object({
  step: z.string(),
  round: z.number(),
  outcome: z.string(),
  summary: z.string(),
  time: z.string(),
});
export type Outcome = z.infer<typeof Outcome>;

const Decision = z.object({
  decision: z.enum(['approved', 'rejected', 'retried']),
  title: z.string().describe('What was asked, or which task was retried.'),
  by: z.string(),
  note: z.string().optional(),
  time: z.string(),
});
export type Decision = z.infer<typeof Decision>;

/** The first piece. Its lists and texts are cut short, so that it is small for any task. */
const Snapshot = TaskRecord.extend({
  cursor: z
    .number()
    .describe('It holds all up to this `seq`, and nothing after. Follow from here.'),
  plan: z.array(PlanProgress).describe('The newest.'),
  outcomes: z.array(Outcome).describe('Of the last steps, oldest first.'),
  decisions: z.array(Decision).describe("People's last answers, to its jobs too."),
  earlier: z.object({ outcomes: z.number(), decisions: z.number() }).describe('Those left out.'),
  last_words: z.string().optional().describe('The last that an agent said.'),
  under_way: z
    .array(TaskEvent)
    .describe(
      "The events that began what has not ended: an agent's turn, a call, a wait, each child. Their long fields are emptied.",
    ),
});
export type Snapshot = z.infer<typeof Snapshot>;

const SnapshotFiles = z.object({
  changed: z.array(z.object({ path: z.string(), action: z.enum(['create', 'change', 'delete']) })),
  read: z.array(z.string()).describe('Those that an agent opened, and did not change.'),
  hits: ToolResult.shape.hits.unwrap().describe('What its searches found, newest first.'),
});
export type SnapshotFiles = z.infer<typeof SnapshotFiles>;

const LogEntry = z.object({
  task_id: z.string().describe('The task or job that has it.'),
  ref: z.string(),
  title: z.string(),
  exit_code: z.number().optional(),
  time: z.string(),
});
export type LogEntry = z.infer<typeof LogEntry>;

const oneTask = z.strictObject({ task_id: Id });

/** The methods by which a client takes over a task, piece by piece. */
export const SNAPSHOT_METHODS = {
  'task.snapshot': {
    summary: "A task's record, with its progress, its key decisions, and a cursor to follow from.",
    role: 'reader',
    input: oneTask,
    output: Snapshot,
  },
  'task.snapshotFiles': {
    summary: 'The files that a task and its jobs changed or read, and what their searches found.',
    role: 'reader',
    input: oneTask,
    output: SnapshotFiles,
  },
  'task.logs': {
    summary: 'The long outputs of a task and its jobs, of which events hold only a digest.',
    role: 'reader',
    input: oneTask,
    output: z.array(LogEntry),
  },
  'task.readLog': {
    summary: 'A page of one of those, or its lines that match a pattern.',
    role: 'reader',
    input: oneTask.extend({
      ref: z.string().max(200),
      line_range: z.string().max(50).optional().describe('Such as "10-40" or "500-".'),
      pattern: z.string().max(1000).optional().describe('A regular expression.'),
    }),
    output: z.object({ text: z.string(), total_lines: z.number() }),
  },
} as const;
