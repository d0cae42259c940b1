import * as z from 'zod';
import { Spend, Status } from './task.ts';

const extent = {
  start: z.iso.datetime(),
  duration_ms: z.number().describe('Until now, if it is open.'),
  spend: Spend.describe('With all that is below it.'),
  retries: z.number().describe('Second and later attempts, at it or at anything below it.'),
};

export const Span = z.object({
  span_id: z.string().describe('16 hex digits, the same at each reading.'),
  parent_id: z.string().optional().describe('Each attempt at the root task has none.'),
  task_id: z.string(),
  seq: z.number().describe("The event of the task's log that began it."),
  kind: z.enum(['task', 'step', 'agent', 'model', 'tool', 'wait']),
  name: z
    .string()
    .describe('Of the pipeline, step, agent, model or tool, or the kind of question.'),
  title: z.string().optional().describe('One line: the goal, the call, the question or the error.'),
  agent: z.string().optional().describe("Whose work it is. The server's own calls have none."),
  job: z.string().optional().describe("A task's share of its parent's step."),
  retry_of: z.string().optional().describe('The task that this one tries again.'),
  round: z.number().optional().describe('How often the step has been entered.'),
  status: z.enum(['open', 'ok', 'error', 'timeout', 'cancelled']),
  outcome: z
    .string()
    .optional()
    .describe("A step's outcome, a person's answer, a kind of failure."),
  ...extent,
  input: z.string().optional(),
  output: z.string().optional(),
});
export type Span = z.infer<typeof Span>;

export const Trace = z.object({
  trace_id: z.string(),
  task_id: z.string().describe('The last attempt at the root task.'),
  title: z.string(),
  status: Status,
  ...extent,
  spans: z.array(Span).describe('Each is followed by those below it, oldest first.'),
});
export type Trace = z.infer<typeof Trace>;

export const UsageGrouping = z.enum(['day', 'model', 'agent', 'user', 'task']);

const UsageTotal = Spend.extend({
  cache_share: z.number().describe('The part of all input that was read from a cache, 0 to 1.'),
});

export const UsageReport = z.object({
  since: z.iso.date(),
  by: UsageGrouping,
  rows: z
    .array(UsageTotal.extend({ key: z.string(), title: z.string().optional() }))
    .describe('Days and root tasks come newest first, and the others dearest first.'),
  total: UsageTotal.describe("The team's, with any rows that the limit left out."),
});
export type UsageReport = z.infer<typeof UsageReport>;
