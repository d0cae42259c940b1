import * as z from 'zod';
import { AuditEntry } from './audit.ts';
import { Budget } from './budgets.ts';
import { TaskEvent } from './events.ts';
import { INDEX_METHODS } from './index-methods.ts';
import { INSIGHT_METHODS } from './insight-methods.ts';
import { LIMITS } from './limits.ts';
import { MEMORY_METHODS } from './memory-methods.ts';
import { ModelName, ProviderConfig } from './model-config.ts';
import { Concern, Verdict } from './policy.ts';
import { ChangePlan, Receipt, TaskFiles } from './reports.ts';
import { ROLES, type Role } from './roles.ts';
import { Environment, Id, Name } from './scalars.ts';
import { SNAPSHOT_METHODS } from './snapshot-methods.ts';
import { OpenApproval, Priority, Status, TaskRecord } from './task.ts';
import { CommandLine } from './tools.ts';

export const Cursor = z.int().nonnegative().default(0).describe('The last `seq` already seen.');

export const Subscription = z.strictObject({ task_id: Id, after: Cursor });

export const NewTask = z.strictObject({
  goal: z.string().trim().min(1, 'say what the task is').max(LIMITS.goalCharacters),
  attachment: z.string().max(LIMITS.attachmentBytes).optional().describe('A log or other text.'),
  issue: z.string().max(LIMITS.goalCharacters).optional().describe('With its discussion.'),
  directory: z
    .string()
    .optional()
    .describe("Absolute. Defaults to the parent's or the session's, or a new folder."),
  session_id: Id.optional().describe('The session that it goes on with. Defaults to a new one.'),
  session_version: z
    .int()
    .nonnegative()
    .optional()
    .describe('The version that you saw. If the session has moved on, no task is made.'),
  pipeline: Name.default('auto'),
  agent: Name.optional().describe("Takes the place of the pipeline's coder."),
  role: z.enum(ROLES).optional(),
  priority: Priority.default('P1'),
  budget: Budget.partial().optional().describe('For it and its children. Overrides the config.'),
  deadline_ms: z
    .int()
    .positive()
    .max(LIMITS.deadlineMs)
    .optional()
    .describe('How soon it must have ended.'),
  worktree: z.boolean().optional().describe('Work on a copy of the project, to be merged later.'),
  model: ModelName.optional(),
  providers: z.record(Name, ProviderConfig).optional().describe('For this task. Needs `env`.'),
  env: Environment.optional().describe("Defaults to the parent's, or the server's own."),
  entry_point: Name.default('api'),
  idempotency_key: z.string().min(1).max(200).optional(),
  parent_id: Id.optional().describe('The parent waits for this task before its next step.'),
});
export type NewTask = z.infer<typeof NewTask>;

const Retry = NewTask.pick({
  agent: true,
  model: true,
  providers: true,
  env: true,
  budget: true,
  deadline_ms: true,
  entry_point: true,
}).extend({
  task_id: Id,
  note: z.string().max(10_000).optional().describe('Passed on to the agent that goes on.'),
});

const Definition = z.object({
  id: z.string(),
  summary: z.string(),
  file: z.string().optional().describe('Left out for a built-in one.'),
  problem: z.string().optional(),
});
export type Definition = z.infer<typeof Definition>;

const TokenInfo = z.object({
  token_id: z.string(),
  name: z.string(),
  role: z.enum(ROLES),
  created_at: z.string(),
});
export type TokenInfo = z.infer<typeof TokenInfo>;

const Finding = z.object({
  name: z.string(),
  status: z.enum(['ok', 'warning', 'problem']),
  detail: z.string(),
});
export type Finding = z.infer<typeof Finding>;

const Grant = z.object({
  grant_id: z.string(),
  project: z.string(),
  pattern: z.string(),
  by: z.string(),
  created_at: z.string(),
});
export type Grant = z.infer<typeof Grant>;

const Trust = z.object({
  project: z.string(),
  trusted: z.boolean(),
  settings: z.array(z.string()).describe('What its config asks for beyond the defaults.'),
});

const ServerStatus = z.object({
  pid: z.number(),
  url: z.string(),
  version: z.string(),
  started_at: z.string(),
  running_tasks: z.number(),
});

const nothing = z.strictObject({});
const oneTask = z.strictObject({ task_id: Id });
const oneProject = z.strictObject({ directory: z.string().describe('Any folder of the project.') });
const changeRequest = oneTask.extend({
  keep: z.array(z.string()).default([]).describe('Absolute paths to leave as they are.'),
  all: z.boolean().optional().describe('Also the changes that are probably your own.'),
  confirm: z.string().optional().describe("The preview's `plan_id`. Without it, nothing is done."),
});

/** The source of the server's dispatch, the typed client and the API reference. */
export const METHODS = {
  'task.create': {
    summary: 'Queues a task and returns its `task.created` event.',
    role: 'reader',
    input: NewTask,
    output: TaskEvent,
  },
  'task.get': { summary: 'One task.', role: 'reader', input: oneTask, output: TaskRecord },
  'task.list': {
    summary: 'Tasks, newest first.',
    role: 'reader',
    input: z.strictObject({
      status: Status.optional(),
      limit: z.int().min(1).max(10_000).default(50),
    }),
    output: z.array(TaskRecord),
  },
  'task.events': {
    summary: "A page of a task's log.",
    role: 'reader',
    input: Subscription.extend({ limit: z.int().min(1).max(1000).default(1000) }),
    output: z.array(TaskEvent),
  },
  'task.diff': {
    summary: "A task's changes, as a git patch.",
    role: 'reader',
    input: oneTask,
    output: z.object({
      files: z.array(z.string()),
      patch: z.string(),
      left_out: z.array(z.string()).describe('What changed meanwhile, probably by someone else.'),
    }),
  },
  'task.files': {
    summary: "The files that a task changed, before and after, for a client's own commit.",
    role: 'editor',
    input: oneTask,
    output: TaskFiles,
  },
  'task.undo': {
    summary: "Previews or takes back a task's changes. That is a task too, which can be undone.",
    role: 'editor',
    input: changeRequest,
    output: ChangePlan,
  },
  'task.merge': {
    summary: "Previews or brings a worktree task's changes into the project.",
    role: 'editor',
    input: changeRequest,
    output: ChangePlan,
  },
  'task.receipt': {
    summary: 'What a task changed, how that was checked, who approved what, and the cost.',
    role: 'reader',
    input: oneTask,
    output: Receipt,
  },
  'task.cancel': {
    summary: 'Stops a task and its descendants, and returns once they have stopped.',
    role: 'reader',
    input: oneTask,
    output: TaskRecord,
  },
  'task.retry': {
    summary:
      'Starts a task that carries on from one that did not succeed. An open one is cancelled first.',
    role: 'reader',
    input: Retry,
    output: TaskEvent,
  },
  'definition.list': {
    summary: 'The pipelines and agents that a task in this project can use, each checked.',
    role: 'reader',
    input: oneProject,
    output: z.object({ pipelines: z.array(Definition), agents: z.array(Definition) }),
  },
  'task.offerKeys': {
    summary: 'Gives a task back the keys that a restart took. Any other keys are ignored.',
    role: 'reader',
    input: oneTask.extend({ env: Environment }),
    output: TaskRecord,
  },
  ...MEMORY_METHODS,
  ...SNAPSHOT_METHODS,
  ...INDEX_METHODS,
  ...INSIGHT_METHODS,
  'approval.list': {
    summary: 'All that waits for a person.',
    role: 'reader',
    input: nothing,
    output: z.array(OpenApproval),
  },
  'approval.resolve': {
    summary: 'Answers an approval, by its id or that of its task. The first answer wins.',
    role: 'executor',
    input: z.strictObject({
      id: Id,
      decision: z.enum(['approved', 'rejected']),
      note: z.string().max(10_000).optional().describe('Passed on to the agent.'),
      always: z.boolean().optional().describe('With a yes, allows its `patterns` in this project.'),
      env: Environment.optional().describe('The keys for a task that waits for some.'),
    }),
    output: OpenApproval,
  },
  'grant.list': {
    summary: 'The patterns that are always allowed.',
    role: 'reader',
    input: nothing,
    output: z.array(Grant),
  },
  'grant.revoke': {
    summary: 'Ends a grant, for running tasks too.',
    role: 'executor',
    input: z.strictObject({ grant_id: Id }),
    output: Grant,
  },
  'trust.get': {
    summary: "What a project's config asks for, and whether that is trusted.",
    role: 'reader',
    input: oneProject,
    output: Trust,
  },
  'trust.set': {
    summary: "Trusts what a project's config asks for, until that changes.",
    role: 'executor',
    input: oneProject.extend({
      settings: Trust.shape.settings.describe('As `trust.get` gave them. None ends the trust.'),
    }),
    output: Trust,
  },
  'policy.check': {
    summary: "Judges a command as if an executor's new task had asked to run it. Nothing is run.",
    role: 'reader',
    input: oneProject.extend({ command: CommandLine, env: Environment.optional() }),
    output: z.object({ verdict: Verdict, reason: z.string(), concerns: z.array(Concern) }),
  },
  'audit.list': {
    summary: 'A page of the audit trail, oldest first.',
    role: 'reader',
    input: z.strictObject({
      task_id: Id.optional(),
      after: z
        .int()
        .nonnegative()
        .optional()
        .describe('The last `seq` already seen. Without it, the last page.'),
      limit: z.int().min(1).max(10_000).default(50),
    }),
    output: z.array(AuditEntry),
  },
  'token.create': {
    summary: 'Makes a token. It is shown this once.',
    role: 'executor',
    input: z.strictObject({ name: Name.default('api'), role: z.enum(ROLES).default('executor') }),
    output: TokenInfo.extend({ token: z.string() }),
  },
  'token.list': {
    summary: 'Tokens, without their secrets.',
    role: 'executor',
    input: nothing,
    output: z.array(TokenInfo),
  },
  'token.revoke': {
    summary: 'Ends a token, and the connections that use it.',
    role: 'executor',
    input: z.strictObject({ token_id: Id }),
    output: TokenInfo,
  },
  'server.status': { summary: 'The server.', role: 'reader', input: nothing, output: ServerStatus },
  'server.stop': {
    summary: 'Stops the server. Open tasks go on at its next start.',
    role: 'executor',
    input: nothing,
    output: ServerStatus,
  },
  'server.diagnose': {
    summary: 'Checks what a task in this directory and environment would need.',
    role: 'reader',
    input: z.strictObject({ directory: z.string(), env: Environment }),
    output: z.array(Finding),
  },
} as const satisfies Record<
  string,
  { summary: string; role: Role; input: z.ZodType; output: z.ZodType }
>;

export type Method = keyof typeof METHODS;
/** As a client writes it. */
export type Params<M extends Method> = z.input<(typeof METHODS)[M]['input']>;
/** As the server gets it, with defaults filled in. */
export type Input<M extends Method> = z.output<(typeof METHODS)[M]['input']>;
export type Output<M extends Method> = z.output<(typeof METHODS)[M]['output']>;
