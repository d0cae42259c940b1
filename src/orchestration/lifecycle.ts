import type { Environment } from '../protocol/environment.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { EventDraft, TaskEvent } from '../protocol/events.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { TaskRecord, TaskSpec } from '../protocol/task.ts';
import { isFinished } from '../protocol/task-record.ts';
import { headline, shortId } from '../protocol/text.ts';
import { follow } from '../store/follow.ts';
import { newId } from '../store/hashes.ts';
import type { TeamStore } from '../store/store.ts';
import { type Append, untilCommitted } from '../store/task-log.ts';
import { approvalRequired } from './approvals.ts';
import { loadState } from './carry-over.ts';
import { decide } from './decide.ts';
import type { Ticket } from './queue.ts';
import { type Runtime, ticketFor } from './runtime.ts';
import { expiryOf } from './time-limits.ts';
import { startOfTurn } from './turns.ts';

const STOP_WAIT_MS = 30_000;

export interface Submission {
  taskId: string;
  spec: TaskSpec;
  env: Environment;
  idempotencyKey?: string;
  /** That of the task that it tries again. */
  traceId?: string;
  /** The version of the session that its submitter saw. */
  seen?: number;
}

/** Queues a task, and returns its first event, or that of the task that already has its key. */
export function submit(
  runtime: Runtime,
  team: TeamStore,
  submission: Submission,
): Promise<TaskEvent> {
  const { taskId, spec, env, idempotencyKey, traceId, seen } = submission;
  return untilCommitted(async () => {
    const earlier = idempotencyKey && (await team.records.byIdempotencyKey(idempotencyKey));
    if (earlier) return team.log.spec(earlier.task_id);

    const adoption = spec.parent_id ? await adopt(team, spec.parent_id, taskId, spec) : undefined;
    // A trace id begins with its first task's id, and so needs no index.
    const trace_id = adoption?.to.trace_id ?? traceId ?? taskId + newId();
    const time = new Date(runtime.now()).toISOString();
    const turn = startOfTurn(spec, { task_id: taskId, trace_id }, time);
    const creation: Append = {
      create: { task_id: taskId, trace_id, idempotency_key: idempotencyKey },
      drafts: [{ type: 'task.created', ...spec }],
      session: turn && { ...turn, seen },
    };
    const events = await team.log.append(creation, ...(adoption ? [adoption] : []));
    runtime.keyring.set(taskId, env);
    const ticket = { teamId: team.teamId, taskId, priority: spec.priority };
    setAlarm(runtime, ticket, spec);
    runtime.queue.enqueue(ticket);
    return events.flat()[0] as TaskEvent;
  });
}

function setAlarm({ queue }: Runtime, ticket: Ticket, { deadline }: TaskSpec): void {
  if (deadline) queue.enqueueBy(ticket, Date.parse(deadline));
}

async function adopt(team: TeamStore, parentId: string, child_id: string, { goal }: TaskSpec) {
  const { record, ending, spec, childCount } = await loadState(team.log, parentId);
  if (ending || isFinished(record.status)) {
    throw new AgencyError(
      'conflict',
      `Task ${shortId(parentId)} has ended, and takes no more children.`,
    );
  }
  if (spec.depth >= LIMITS.childDepth || childCount >= LIMITS.childrenPerTask) {
    const limits = `${LIMITS.childDepth} deep, with ${LIMITS.childrenPerTask} children each`;
    throw new AgencyError('too_large', `Tasks nest at most ${limits}.`);
  }
  return {
    to: record,
    drafts: [{ type: 'child.started', child_id, title: headline(goal, 200) } as const],
  };
}

type Stop = Extract<EventDraft, { type: 'task.stopping' }>;

export function cancellation(summary: string): Stop {
  return { type: 'task.stopping', status: 'cancelled', summary };
}

/** Once this is in the log, the task ends so, even if the server dies first. */
export function requestStop(
  { queue }: Runtime,
  team: TeamStore,
  taskId: string,
  stop: Stop,
): Promise<void> {
  return untilCommitted(async () => {
    const { record, ending } = await loadState(team.log, taskId);
    if (ending || isFinished(record.status)) return;
    await team.log.append({ to: record, drafts: [stop] });
    queue.enqueue({ ...ticketFor(team, record), urgent: true });
  });
}

/** The task once it has ended, or as it is when the time is up. */
export async function awaitEnd(
  team: TeamStore,
  taskId: string,
  withinMs = STOP_WAIT_MS,
): Promise<TaskRecord> {
  const { last_seq } = await team.records.get(taskId);
  for await (const _ of follow(team, taskId, last_seq, AbortSignal.timeout(withinMs)));
  return team.records.get(taskId);
}

/** Rebuilds the queue from the log. Work that has lain for long waits for a person's yes. */
export async function resumeTasks(runtime: Runtime, withinMs: number): Promise<void> {
  const tickets: Ticket[] = [];
  const specs = new Map<Ticket, TaskSpec>();
  for (const { teamId, record } of await runtime.store.unfinishedTasks()) {
    const team = runtime.store.team(teamId);
    specs.set(ticketFor(team, record), await team.log.spec(record.task_id));
    if (record.approval) continue;
    const old = runtime.now() - Date.parse(record.updated_at) > withinMs;
    if (old && (await wouldWork(runtime, team, record))) {
      const reason = `It was interrupted. Its last step was at ${record.updated_at}, and the files may have changed since.`;
      const question = approvalRequired({
        kind: 'interrupted',
        title: 'Go on with this task?',
        reason,
      });
      await team.log.append({ to: record, drafts: [question] });
    } else {
      tickets.push(ticketFor(team, record));
    }
  }
  // Only now, so that no driver moves a log that is still to be looked at.
  for (const [ticket, spec] of specs) setAlarm(runtime, ticket, spec);
  for (const ticket of tickets) runtime.queue.enqueue(ticket);
}

async function wouldWork({ now }: Runtime, team: TeamStore, record: TaskRecord): Promise<boolean> {
  const state = await loadState(team.log, record.task_id);
  return !state.ending && !expiryOf(state, now()) && decide(state, now()).kind !== 'rest';
}
