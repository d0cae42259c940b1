import { isOwnChange } from './changes.ts';
import type { EventOf, TaskEvent } from './events.ts';
import { addSpend, NOTHING_SPENT, spendOfCall } from './spend.ts';
import type { Status, TaskRecord } from './task.ts';
import { clip, headline } from './text.ts';
import type { Question } from './tools.ts';

const TITLE_LENGTH = 200;
const SUMMARY_LENGTH = 2000;

export function isFinished(status: Status): boolean {
  return status === 'succeeded' || status === 'failed' || status === 'cancelled';
}

export function isLastEvent({ type }: { type: string }): boolean {
  return type === 'task.succeeded' || type === 'task.failed' || type === 'task.cancelled';
}

export function summarize(text: string): string {
  return clip(text.trim(), SUMMARY_LENGTH);
}

/** Just what was shown, in one shape, so that two questions can be compared. */
export function questionOf(asked: Question): Question {
  const { title, reason, paths, hosts, reach, risk, patterns } = asked;
  return { title, reason, paths, hosts, reach, risk, patterns };
}

/** The one fold behind a task's status, shared by the store, the driver and clients. */
export function foldRecord(record: TaskRecord | undefined, event: TaskEvent): TaskRecord {
  if (!record && event.type === 'task.created') return openRecord(event);
  if (!record || isFinished(record.status) || event.type === 'task.created') {
    throw new Error(`${event.type} cannot follow the status ${record?.status}`);
  }
  return { ...record, ...effectOf(event, record), last_seq: event.seq, updated_at: event.time };
}

function openRecord(event: EventOf<'task.created'>): TaskRecord {
  return {
    task_id: event.task_id,
    session_id: event.session_id,
    status: 'queued',
    title: headline(event.goal, TITLE_LENGTH),
    trace_id: event.trace_id,
    root_id: event.root_id,
    parent_id: event.parent_id,
    subject_id: event.subject_id,
    retry_of: event.retry_of,
    job: event.job,
    user: event.user,
    entry_point: event.entry_point,
    intent: event.intent,
    priority: event.priority,
    role: event.role,
    directory: event.workspace.directory,
    worktree: event.workspace.worktree?.folder,
    pipeline: event.pipeline.id,
    steps: Object.keys(event.pipeline.steps),
    percent: 0,
    has_changes: event.has_changes ?? false,
    ...NOTHING_SPENT,
    work_ms: 0,
    last_seq: event.seq,
    created_at: event.time,
    updated_at: event.time,
  };
}

function effectOf(event: TaskEvent, record: TaskRecord): Partial<TaskRecord> {
  switch (event.type) {
    case 'task.progress':
      return { status: 'running', step: event.step, percent: event.percent };
    case 'call.requested':
      return { status: 'running' };
    case 'tool.executed': {
      const has_changes = record.has_changes || Boolean(event.changes?.some(isOwnChange));
      return { has_changes, work_ms: record.work_ms + event.duration_ms };
    }
    case 'model.called': {
      const { usage, duration_ms } = event;
      return { ...addSpend(record, spendOfCall(usage)), work_ms: record.work_ms + duration_ms };
    }
    case 'message.completed':
      return event.origin ? { answered_by: event.origin } : {};
    case 'model.failed':
      return { work_ms: record.work_ms + ((event.sent !== false && event.duration_ms) || 0) };
    case 'child.finished': {
      const has_changes = record.has_changes || event.changed.some(isOwnChange);
      return { ...addSpend(record, event.spend), has_changes };
    }
    case 'human.approval.required': {
      const { task_id, approval_id, kind } = event;
      return {
        status: kind === 'tool' ? 'waiting_approval' : 'waiting_review',
        approval: { task_id, approval_id, kind, ...questionOf(event) },
      };
    }
    case 'human.approval.resolved':
    case 'task.stopping':
      return { status: 'running', approval: undefined };
    case 'task.succeeded': {
      const { summary, verification } = event;
      return { status: 'succeeded', percent: 100, summary, verification };
    }
    case 'task.failed':
      return { status: 'failed', summary: event.summary, failure: event.failure };
    case 'task.cancelled':
      return { status: 'cancelled', summary: event.summary };
    default:
      return {};
  }
}
