import * as z from 'zod';
import { Outcome } from './definitions.ts';
import { ModelCalled, ModelFailed, Part, ToolCall } from './models.ts';
import { Approval, Status, TaskSpec, Verification } from './task.ts';
import { FileChange, ToolIntent, ToolResult } from './tools.ts';

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

const agent = z.string();
const model = z.string();
const summary = z.string();
const call = { call_id: z.string(), tool: z.string() };

/** An event before the log has numbered it. */
export const EventDraft = z.discriminatedUnion('type', [
  event('task.created', TaskSpec.shape),
  event('task.progress', { step: z.string(), round: z.number(), percent: z.number() }),
  event('task.stopping', { status: z.enum(['failed', 'cancelled']), summary }),
  event('task.succeeded', { summary, verification: Verification.optional() }),
  event('task.failed', { summary }),
  event('task.cancelled', { summary }),

  event('step.finished', {
    step: z.string(),
    outcome: Outcome,
    summary,
    verification: Verification.optional(),
  }),
  event('call.requested', {
    call: ToolCall,
    purpose: z.enum(['setup', 'check', 'baseline', 'apply']),
    check: z.number().optional().describe("Its place in the task's `checks`."),
  }),
  event('child.started', { child_id: z.string() }),
  event('child.waiting', { child_id: z.string().describe('The descendant that asks a person.') }),
  event('child.finished', {
    child_id: z.string(),
    status: Status,
    summary,
    paths: z.array(z.string()).describe('The files that it changed.'),
  }),

  event('agent.prompted', { agent, text: z.string() }),
  event('model.called', ModelCalled.shape),
  event('model.failed', ModelFailed.shape),
  event('message.completed', { agent, model, content: z.array(Part) }),

  event('tool.waiting', call),
  event('tool.started', { ...call, title: z.string(), intent: ToolIntent.optional() }),
  event('tool.executed', { ...call, ...ToolResult.shape, duration_ms: z.number() }),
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

export function giveUp(summary: string): EventDraft {
  return { type: 'task.stopping', status: 'failed', summary };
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
