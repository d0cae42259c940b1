import * as z from 'zod';
import { AgentDefinition } from './agents.ts';
import { Budget, Budgets } from './budgets.ts';
import { Openings, SandboxConfig } from './config.ts';
import { AgentModels, Route, Usage } from './models.ts';
import { Intent, PipelineDefinition } from './pipelines.ts';
import { PolicyRules } from './policy.ts';
import { PRIORITIES } from './priorities.ts';
import { ROLES } from './roles.ts';
import { Bequest, ChangeSet, Question } from './tools.ts';

export const Priority = z.enum(PRIORITIES);
export type Priority = z.infer<typeof Priority>;

export const Status = z.enum([
  'queued',
  'running',
  'waiting_approval',
  'waiting_review',
  'succeeded',
  'failed',
  'cancelled',
]);
export type Status = z.infer<typeof Status>;

export const Worktree = z.object({
  folder: z.string().describe('A copy of the project, which the task sees in its place.'),
  borrowed: z.array(z.string()).describe('Large ignored folders, which are shared, not copied.'),
  layers: z.string().describe('Where its changes to those are kept.'),
  base: z.string().optional().describe('The state of the files when it was made.'),
  refs: z.string().describe('The state of its git branches when it was made.'),
});
export type Worktree = z.infer<typeof Worktree>;

export const WorkspaceSpec = z.object({
  root: z.string().describe('The project, which is all that the task may write to.'),
  directory: z.string().describe('Where the submitter stood: the root or a folder in it.'),
  toolchain: z.record(z.string(), z.string()).describe('The environment of commands.'),
  sandbox: SandboxConfig,
  openings: Openings.extend({
    fingerprints: Route.shape.fingerprints.describe('Of the passed variables.'),
  }).optional(),
  worktree: Worktree.optional(),
});
export type WorkspaceSpec = z.infer<typeof WorkspaceSpec>;

export const TaskAgent = AgentDefinition.extend(AgentModels.shape);
export type TaskAgent = z.infer<typeof TaskAgent>;

export const Check = z.object({
  name: z.string(),
  command: z.string(),
  timeout_ms: z.number(),
  paths: z.array(z.string()).optional(),
  leases: z.array(z.string()).optional(),
});
export type Check = z.infer<typeof Check>;

/** Why a task or a job failed, which says whether trying again can help. */
export const Failure = z.enum(['permanent', 'timeout', 'budget', 'unproven']);
export type Failure = z.infer<typeof Failure>;

/** What a job has besides the prompt of its one step. */
export const Assignment = z.object({
  files: z.array(z.string()).describe('Absolute. Its siblings keep off them while it runs.'),
  proofs: z.array(z.string()).describe('Commands that must pass.'),
  ledger: Bequest,
  timeout_ms: z.number().describe('How long its model may be silent.'),
  work_before_ms: z.number().describe("What was used of the tree's time when it began."),
  has_successor: z.boolean().describe('Whether another agent can take over.'),
});

const Attached = z.object({ digest: z.string(), hash: z.string() });

/** Where an answer came from, if not from a model. */
export const Origin = z.enum(['index', 'cache']);

const identity = {
  session_id: z.string(),
  root_id: z.string(),
  parent_id: z.string().optional(),
  subject_id: z.string().optional().describe('The task that this one undoes or merges.'),
  retry_of: z.string().optional().describe('The task that this one tries again.'),
  job: z
    .object({
      id: z.string(),
      agent: z.string(),
      kind: z.string().describe('Like jobs share it.'),
      since: z.string().describe("Its parent's place in the queue."),
    })
    .optional()
    .describe("Its share of its parent's step."),
  user: z.string(),
  entry_point: z.string(),
  intent: Intent,
  priority: Priority,
  role: z.enum(ROLES),
};

/** All that a task starts with. Later changes to config or definitions do not reach it. */
export const TaskSpec = z.object({
  ...identity,
  depth: z.number(),
  goal: z.string(),
  attachment: Attached.optional(),
  issue: Attached.optional(),
  opens_session: z.boolean().optional().describe('If so, there is no history to read.'),
  remembered: z
    .array(z.string())
    .optional()
    .describe("What its goal added to the project's notes."),
  workspace: WorkspaceSpec,
  layout: z.string().describe('A glance at the files, for the first request.'),
  checks: z.array(Check),
  setup: Check.optional(),
  policy: z.array(PolicyRules).describe("The user's rules, then the project's."),
  withheld: z.array(z.string()).optional().describe('Settings that wait for `agency trust`.'),
  apply: ChangeSet.optional().describe('All that an undo or a merge does.'),
  assignment: Assignment.optional(),
  carries_on: z.boolean().optional().describe('Whether it starts where `retry_of` stopped.'),
  has_changes: z.boolean().optional().describe('Whether that has left any.'),
  note: z.string().optional().describe('From the person who retried it.'),
  asked: z
    .object({ model: z.string().optional(), budget: Budget.partial().optional() })
    .describe('What its submitter chose, which a retry keeps.'),
  budgets: Budgets,
  start_by: z.string().optional().describe('If it is still queued by then, it fails.'),
  deadline: z.string().optional().describe('If it has not ended by then, it fails.'),
  job_buffer_ms: z.number(),
  pipeline: PipelineDefinition,
  agents: z.record(z.string(), TaskAgent),
});
export type TaskSpec = z.infer<typeof TaskSpec>;

export const Approval = Question.extend({
  approval_id: z.string(),
  kind: z
    .enum(['tool', 'checks', 'interrupted', 'credentials', 'outage', 'output', 'gate', 'repeat'])
    .describe(
      'A no to a tool call goes to the agent, and one at a gate to the pipeline. Any other fails the task.',
    ),
});
export type Approval = z.infer<typeof Approval>;
export type ApprovalDraft = Omit<Approval, 'approval_id'>;

export const OpenApproval = Approval.extend({ task_id: z.string() });
export type OpenApproval = z.infer<typeof OpenApproval>;

export const CheckRun = z.object({
  name: z.string(),
  command: z.string(),
  outcome: z.enum(['passed', 'failed', 'old_failures', 'unrunnable']),
  files: z.array(z.string()).optional().describe('The changed files that called for it.'),
  failing: z.array(z.string()).optional().describe('The first of its new failures.'),
});
export type CheckRun = z.infer<typeof CheckRun>;

export const Verification = z.object({
  verified: z.boolean(),
  detail: z.string(),
  snapshot: z.string().optional().describe('The state of the files that the verdict holds for.'),
  checks: z.array(CheckRun),
});
export type Verification = z.infer<typeof Verification>;

export const Spend = z.object({
  model_calls: z.number(),
  usage: Usage,
  known_cost_usd: z.number().describe('Of the calls that have a price.'),
  unpriced_calls: z.number(),
});
export type Spend = z.infer<typeof Spend>;

/** A task at a glance, folded from its events. */
export const TaskRecord = z.object({
  task_id: z.string(),
  trace_id: z.string(),
  ...identity,
  title: z.string(),
  directory: z.string(),
  worktree: z.string().optional().describe('Where its changes are until they are merged.'),
  pipeline: z.string(),
  status: Status,
  steps: z.array(z.string()),
  step: z.string().optional(),
  percent: z.number(),
  approval: OpenApproval.optional().describe("The task's own, or else a descendant's."),
  has_changes: z.boolean(),
  // With that of its children that have ended.
  ...Spend.shape,
  work_ms: z.number().describe('The time of its own model and tool calls.'),
  failure: Failure.optional(),
  summary: z.string().optional(),
  verification: Verification.optional(),
  answered_by: Origin.optional(),
  last_seq: z.number(),
  created_at: z.string(),
  updated_at: z.string(),
});
export type TaskRecord = z.infer<typeof TaskRecord>;
