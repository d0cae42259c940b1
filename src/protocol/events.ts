import * as z from 'zod';
import { Format } from './agents.ts';
import { Fold } from './history.ts';
import { ModelCalled, ModelFailed, Part, ToolCall } from './models.ts';
import { PlanStep } from './plans.ts';
import { Approval, Failure, Origin, Spend, Status, TaskSpec, Verification } from './task.ts';
import { Bequest, FileChange, ToolIntent, ToolResult } from './tools.ts';

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

const agent = z.string();
const model = z.string();
const failure = Failure.optional();
const summary = z.string();
const told = z
  .record(z.string(), z.string())
  .describe('The version of each topic in the text, so that it is told once.');
const call = { call_id: z.string(), tool: z.string() };

/** An event before the log has numbered it. */
export const EventDraft = z.discriminatedUnion('type', [
  event('task.created', TaskSpec.shape),
  event('task.progress', {
    step: z.string(),
    round: z.number(),
    percent: z.number(),
    closing: z.boolean().optional().describe('Checks run again because files have changed.'),
  }),
  event('task.stopping', { status: z.enum(['failed', 'cancelled']), summary, failure }),
  event('task.succeeded', { summary, verification: Verification.optional() }),
  event('task.failed', { summary, failure }),
  event('task.cancelled', { summary }),

  event('step.finished', {
    step: z.string(),
    outcome: z.string(),
    summary: summary.describe('What later steps are told.'),
    agent: agent.optional(),
    format: Format.optional(),
    plan: z.array(PlanStep).optional().describe('Each step comes after those that it needs.'),
    verification: Verification.optional(),
  }),
  event('call.requested', {
    call: ToolCall,
    purpose: z.enum(['setup', 'check', 'baseline', 'apply', 'proof', 'step']),
    check: z.number().optional().describe('Its place among the checks, or the proofs.'),
  }),
  event('child.started', { child_id: z.string(), job: TaskSpec.shape.job, title: z.string() }),
  event('child.waiting', { child_id: z.string().describe('The descendant that asks a person.') }),
  event('child.finished', {
    child_id: z.string(),
    status: Status,
    summary,
    outcome: z.string().optional().describe('That of its last step.'),
    failure,
    contested: z.string().optional().describe('The file for which it gave way to a sibling.'),
    changed: z.array(FileChange).describe('Each file, from how it found it to how it left it.'),
    ledger: Bequest.pick({ logs: true, in_doubt: true }),
    spend: Spend,
    work_ms: z.number(),
  }),

  event('agent.prompted', {
    agent,
    text: z.string(),
    told: told.optional(),
    logs: z.record(z.string(), z.string()).optional().describe('What `read_log` can now reach.'),
    format: Format.optional(),
    repair: z.boolean().optional().describe('The last reply was not in the right form.'),
  }),
  event('history.folded', {
    agent,
    ...Fold.shape,
    window: z.number().optional().describe('A guess, after a model refused a request as too long.'),
  }),
  event('agent.waiting', { agent }),
  event('model.called', ModelCalled.shape),
  event('model.failed', ModelFailed.shape),
  event('message.completed', { agent, model, content: z.array(Part), origin: Origin.optional() }),
  event('cache.consulted', {
    key: z.string().describe('Covers the files, the pipeline and all that its agents are told.'),
    hit: z.object({ task_id: z.string(), time: z.string() }).optional(),
  }),

  event('tool.waiting', call),
  event('tool.started', { ...call, title: z.string(), intent: ToolIntent.optional() }),
  event('tool.executed', {
    ...call,
    ...ToolResult.shape,
    duration_ms: z.number(),
    rules: z.string().optional().describe('Those of the folders that it was the first to enter.'),
    told: told.optional(),
  }),
  event('background.changed', { changes: z.array(FileChange) }),

  event('human.approval.required', Approval.shape),
  event('human.approval.resolved', {
    approval_id: z.string(),
    decision: z.enum(['approved', 'rejected']),
    by: z.string(),
    note: z.string().optional(),
    always: z.boolean().optional(),
  }),
]);
export type EventDraft = z.infer<typeof EventDraft>;

export function giveUp(summary: string, failure: Failure = 'permanent') {
  return { type: 'task.stopping', status: 'failed', summary, failure } as const;
}

const Envelope = z.object({
  task_id: z.string(),
  seq: z.int().positive().describe('Counts from 1, without gaps, within a task.'),
  time: z.iso.datetime(),
  trace_id: z.string(),
});

export const TaskEvent = z.intersection(Envelope, EventDraft);
export type TaskEvent = z.infer<typeof TaskEvent>;

export type EventOf<Type extends TaskEvent['type']> = Extract<TaskEvent, { type: Type }>;

/** Live text. It is never stored: `message.completed` holds the whole of it. */
export const MessageDelta = event('message.delta', {
  ...Envelope.omit({ seq: true }).shape,
  agent,
  text: z.string(),
});
export type MessageDelta = z.infer<typeof MessageDelta>;

export type StreamItem = TaskEvent | MessageDelta;
