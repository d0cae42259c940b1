import * as z from 'zod';
import { Usage } from './models.ts';
import { CheckRun, TaskRecord } from './task.ts';
import { FileChange } from './tools.ts';

const path = FileChange.shape.path;
const FileAction = z.enum(['create', 'change', 'delete']);

/** What an undo or a merge would do, or has done. */
export const ChangePlan = z.object({
  plan_id: z.string(),
  root: z.string(),
  files: z.array(
    z.object({
      path,
      action: FileAction,
      doubt: FileChange.shape.doubt,
      merged: z.boolean().describe('Changes that others made to it stay.'),
    }),
  ),
  left: z.array(z.object({ path, reason: z.string() })),
  conflicts: z.array(z.object({ path, reason: z.string() })).describe('With any, nothing is done.'),
  patch: z.string(),
  worktree: z
    .object({ folder: z.string(), kept: z.string().optional().describe('Why it is not removed.') })
    .optional(),
  applied: z.boolean(),
  task_id: z.string().optional().describe('The task that did it. Undo that to take it back.'),
});
export type ChangePlan = z.infer<typeof ChangePlan>;

const Content = z.object({ mode: z.string(), base64: z.string() }).nullable();

export const TaskFiles = z.object({
  root: z.string(),
  changes: z
    .array(z.object({ path, doubt: FileChange.shape.doubt, before: Content, after: Content }))
    .describe('In order. A file has several if someone else changed it in between.'),
  versions: z.record(path, z.array(z.string())).describe('The SHA-256 of each that the task made.'),
  too_large: z.array(path),
});
export type TaskFiles = z.infer<typeof TaskFiles>;

export const Receipt = z.object({
  task: TaskRecord,
  checks: z.array(CheckRun).describe('Their last run, however the task ended.'),
  files: z.array(z.object({ path, action: FileAction, added: z.number(), removed: z.number() })),
  review: z.string().optional().describe("The reviewer's last verdict and findings."),
  approvals: z.array(
    z.object({
      time: z.string(),
      by: z.string(),
      decision: z.string(),
      always: z.boolean().optional(),
      title: z.string(),
      reason: z.string(),
    }),
  ),
  models: z.array(z.object({ model: z.string(), calls: z.number(), usage: Usage })),
  audit: z.string().optional().describe("SEQ:HASH of the task's last entry in the audit trail."),
});
export type Receipt = z.infer<typeof Receipt>;
