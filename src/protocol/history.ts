import * as z from 'zod';

/** By these, `read_log` reaches what has been folded. */
export const EARLIER_REF = 'earlier';
export const SESSION_REF = 'session';

export const Fact = z.object({
  topic: z.string(),
  text: z.string(),
  vital: z.boolean().describe('An edit or a refusal, which is the last to be dropped.'),
});
export type Fact = z.infer<typeof Fact>;

/** Older exchanges of an agent give way to facts. The log keeps all of them. */
export const Fold = z.object({
  kept: z.number().describe('How many of the last messages stay.'),
  facts: z.array(Fact),
  cut_results_at: z.number().optional().describe('In characters, if even those do not fit.'),
  tokens_before: z.number(),
  tokens_after: z.number(),
});
export type Fold = z.infer<typeof Fold>;
