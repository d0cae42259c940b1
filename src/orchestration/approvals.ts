import { type Environment, holdsSameKeys, missingKeys } from '../models/credentials.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { EventDraft } from '../protocol/events.ts';
import type { Approval, OpenApproval, TaskRecord, TaskSpec } from '../protocol/task.ts';
import { isFinished } from '../protocol/task-record.ts';
import { shortId } from '../protocol/text.ts';
import { newId } from '../store/hashes.ts';
import { onlyMatch } from '../store/prefixes.ts';
import type { TeamStore } from '../store/store.ts';
import { untilCommitted } from '../store/task-log.ts';
import { routesOf } from './keyring.ts';
import { jobFor, type Runtime } from './runtime.ts';

type Unnumbered = Omit<Approval, 'approval_id'>;

export interface Answer {
  decision: 'approved' | 'rejected';
  by: string;
  note?: string;
  /** The keys to go on with, for a task that waits for some. */
  env?: Environment;
}

export function approvalRequired(approval: Unnumbered): EventDraft {
  return { type: 'human.approval.required', approval_id: newId(), ...approval };
}

export function keysQuestion({ task_id }: TaskRecord, spec: TaskSpec): Unnumbered {
  const names = missingKeys(routesOf(spec), {}).join(' and ');
  const remedy = `Run \`agency watch ${shortId(task_id)}\` where it has the same value, or approve to use yours.`;
  return {
    kind: 'credentials',
    title: `Go on with your ${names}?`,
    reason: `The server restarted, and it never stores keys, so this task's ${names} is missing. ${remedy}`,
  };
}

/** Answers the approval with this id, or the one that the task with this id waits for. */
export async function resolveApproval(
  runtime: Runtime,
  team: TeamStore,
  id: string,
  { env = {}, ...answer }: Answer,
): Promise<OpenApproval> {
  const approval = await findApproval(team, id);
  const { task_id, approval_id, kind } = approval;

  if (kind === 'credentials' && answer.decision === 'approved') {
    const missing = missingKeys(routesOf(await team.log.spec(task_id)), env);
    if (missing.length > 0) {
      throw new AgencyError(
        'config',
        `The task needs ${missing.join(' and ')}. Export it and try again.`,
      );
    }
    runtime.keyring.set(task_id, env);
  }

  await untilCommitted(async () => {
    const record = await team.records.get(task_id);
    if (record.approval?.approval_id !== approval_id) {
      throw new AgencyError('conflict', 'That has just been answered by someone else.');
    }
    const drafts: EventDraft[] = [{ type: 'human.approval.resolved', approval_id, ...answer }];
    await team.log.append({ to: record, drafts });
    runtime.queue.enqueue(jobFor(team, record));
  });
  return approval;
}

/** Takes the keys only if they are the task's own, and then lets a task that lacked them go on. */
export async function offerKeys(
  runtime: Runtime,
  team: TeamStore,
  { task_id, status }: TaskRecord,
  env: Environment,
  by: string,
): Promise<void> {
  const spec = await team.log.spec(task_id);
  if (isFinished(status) || !holdsSameKeys(routesOf(spec), env)) return;
  if (!runtime.keyring.get(task_id, spec)) runtime.keyring.set(task_id, env);

  const { approval } = await team.records.get(task_id);
  if (approval?.kind !== 'credentials') return;
  await resolveApproval(runtime, team, approval.approval_id, { decision: 'approved', by, env });
}

/** A task that waits for a descendant shows what that descendant waits for. */
export async function withDescendantWaits(
  team: TeamStore,
  tasks: TaskRecord[],
): Promise<TaskRecord[]> {
  if (tasks.every(({ status }) => isFinished(status))) return tasks;
  const waits = new Map<string, TaskRecord>();
  for (const waiting of await team.records.waiting()) {
    for (let id = waiting.parent_id; id; id = (await team.records.get(id)).parent_id) {
      waits.set(id, waiting);
    }
  }
  return tasks.map((task) => {
    const below = task.approval ? undefined : waits.get(task.task_id);
    return below ? { ...task, status: below.status, approval: below.approval } : task;
  });
}

export async function openApprovals(team: TeamStore): Promise<OpenApproval[]> {
  return (await team.records.waiting()).flatMap(({ approval }) => approval ?? []);
}

async function findApproval(team: TeamStore, id: string): Promise<OpenApproval> {
  const named = (await openApprovals(team)).filter(({ approval_id }) => approval_id.startsWith(id));
  const tasks = await withDescendantWaits(team, await team.records.matching(id));
  const [task] = tasks;
  if (named.length === 0 && task && tasks.length === 1 && !task.approval) {
    throw new AgencyError(
      'conflict',
      `Task ${shortId(task.task_id)} waits for nothing. It is ${task.status}.`,
    );
  }
  return onlyMatch(
    [...named, ...tasks.map(({ approval }) => approval)],
    'open approval or task',
    id,
  ) as OpenApproval;
}
