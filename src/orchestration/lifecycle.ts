import type { Environment } from '../protocol/environment.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { TaskEvent } from '../protocol/events.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { TaskRecord, TaskSpec } from '../protocol/task.ts';
import { isFinished } from '../protocol/task-record.ts';
import { shortId } from '../protocol/text.ts';
import { follow } from '../store/follow.ts';
import { newId } from '../store/hashes.ts';
import type { TeamStore } from '../store/store.ts';
import { type Append, untilCommitted } from '../store/task-log.ts';
import { approvalRequired } from './approvals.ts';
import { decide } from './decide.ts';
import type { Job } from './queue.ts';
import { jobFor, type Runtime } from './runtime.ts';
import { stateOf } from './task-state.ts';

export interface Submission {
  taskId: string;
  spec: TaskSpec;
  env: Environment;
  idempotencyKey?: string;
}

/** Queues a task, and returns its first event, or that of the task that already has its key. */
export function submit(
  runtime: Runtime,
  team: TeamStore,
  submission: Submission,
): Promise<TaskEvent> {
  const { taskId, spec, env, idempotencyKey } = submission;
  return untilCommitted(async () => {
    const earlier = idempotencyKey && (await team.records.byIdempotencyKey(idempotencyKey));
    if (earlier) return team.log.spec(earlier.task_id);

    const adoption = spec.parent_id ? await adopt(team, spec.parent_id, taskId) : undefined;
    const trace_id = adoption?.to.trace_id ?? newId(16);
    const creation: Append = {
      create: { task_id: taskId, trace_id, idempotency_key: idempotencyKey },
      drafts: [{ type: 'task.created', ...spec }],
    };
    const events = await team.log.append(creation, ...(adoption ? [adoption] : []));
    runtime.keyring.set(taskId, env);
    runtime.queue.enqueue({ teamId: team.teamId, taskId, priority: spec.priority });
    return events.flat()[0] as TaskEvent;
  });
}

async function adopt(team: TeamStore, parentId: string, child_id: string) {
  const { record, ending, spec, childCount } = stateOf(await team.log.read(parentId));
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
  return { to: record, drafts: [{ type: 'child.started', child_id } as const] };
}

/** Once this is in the log, the task ends as cancelled, even if the server dies first. */
export function requestCancel(
  { queue }: Runtime,
  team: TeamStore,
  taskId: string,
  summary: string,
): Promise<void> {
  return untilCommitted(async () => {
    const { record, ending } = stateOf(await team.log.read(taskId));
    if (ending || isFinished(record.status)) return;
    await team.log.append({
      to: record,
      drafts: [{ type: 'task.stopping', status: 'cancelled', summary }],
    });
    queue.enqueue({ ...jobFor(team, record), urgent: true });
  });
}

/** The task once it has ended, or as it is when the time is up. */
export async function awaitEnd(
  team: TeamStore,
  taskId: string,
  withinMs: number,
): Promise<TaskRecord> {
  const { last_seq } = await team.records.get(taskId);
  for await (const _ of follow(team, taskId, last_seq, AbortSignal.timeout(withinMs)));
  return team.records.get(taskId);
}

/** Rebuilds the queue from the log. Work that has lain for long waits for a person's yes. */
export async function resumeTasks(runtime: Runtime, withinMs: number): Promise<void> {
  const jobs: Job[] = [];
  for (const { teamId, record } of await runtime.store.unfinishedTasks()) {
    if (record.approval) continue;
    const team = runtime.store.team(teamId);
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
      jobs.push(jobFor(team, record));
    }
  }
  // Only now, so that no driver moves a log that is still to be looked at.
  for (const job of jobs) runtime.queue.enqueue(job);
}

async function wouldWork({ now }: Runtime, team: TeamStore, record: TaskRecord): Promise<boolean> {
  const state = stateOf(await team.log.read(record.task_id));
  return !state.ending && decide(state, now()).kind !== 'rest';
}
