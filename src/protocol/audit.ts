import * as z from 'zod';

/** What is recorded of a tool call, an answer or an administrative change. */
export const AuditDraft = z.object({
  action: z.string().describe('tool.executed, approval.resolved, token.create and so on.'),
  user: z.string(),
  arguments: z.string().describe('As JSON, with secrets masked and long text cut.'),
  session_id: z.string().optional(),
  task_id: z.string().optional(),
  event_seq: z.number().optional().describe("The event of the task's log that has the rest."),
  step: z.string().optional(),
  trigger: z
    .string()
    .optional()
    .describe('The entry point, then `model` or why the server called.'),
  agent: z.string().optional(),
  role: z.string().optional(),
  tool: z.string().optional(),
  status: z.string().optional(),
  result_hash: z.string().optional(),
});
export type AuditDraft = z.infer<typeof AuditDraft>;

export const AuditEntry = AuditDraft.extend({
  seq: z.number(),
  time: z.string(),
  hash: z.string().describe('Covers this entry and all before it.'),
});
export type AuditEntry = z.infer<typeof AuditEntry>;
