import * as z from 'zod';
import { Trace, UsageGrouping, UsageReport } from './insight.ts';
import { Id } from './scalars.ts';

const Since = z
  .string()
  .refine(
    (text) => /^[1-9]\d{0,3}d$/.test(text) || z.iso.date().safeParse(text).success,
    'give a number of days, such as 7d, or a date, such as 2026-12-31',
  );

/** The methods that explain what happened. */
export const INSIGHT_METHODS = {
  'task.trace': {
    summary: "The spans of a task's whole tree, and of its other attempts.",
    role: 'reader',
    input: z.strictObject({
      task_id: Id.describe("Any task's id or the trace's, or a unique prefix of one."),
      call_texts: z
        .boolean()
        .optional()
        .describe('Also the input and output of calls. Those of tasks and agents always come.'),
    }),
    output: Trace,
  },
  'usage.get': {
    summary: "The team's model calls, tokens and cost.",
    role: 'reader',
    input: z.strictObject({
      since: Since.default('30d').describe('A date, or a number of days with today. Days are UTC.'),
      by: UsageGrouping.default('day'),
      limit: z.int().min(1).max(1000).default(50).describe('The most rows.'),
    }),
    output: UsageReport,
  },
} as const;
