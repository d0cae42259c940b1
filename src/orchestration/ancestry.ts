import type { TaskRecord } from '../protocol/task.ts';
import { isFinished } from '../protocol/task-record.ts';
import type { TeamStore } from '../store/store.ts';
import type { Append } from '../store/task-log.ts';

async function ancestorsOf(team: TeamStore, { parent_id }: TaskRecord): Promise<TaskRecord[]> {
  if (!parent_id) return [];
  const parent = await team.records.get(parent_id);
  return [parent, ...(await ancestorsOf(team, parent))];
}

/** Committed with a task's question, so that whoever watches an ancestor hears of it. */
export async function noticesOfWaiting(team: TeamStore, task: TaskRecord): Promise<Append[]> {
  const notice = { type: 'child.waiting', child_id: task.task_id } as const;
  return (await ancestorsOf(team, task)).map((to) => ({ to, drafts: [notice] }));
}

/** A task that waits for a descendant shows what that descendant waits for. */
export async function withDescendantWaits(
  team: TeamStore,
  tasks: TaskRecord[],
): Promise<TaskRecord[]> {
  if (tasks.every(({ status }) => isFinished(status))) return tasks;
  const waits = new Map<string, TaskRecord>();
  for (const waiting of await team.records.waiting()) {
    for (const { task_id } of await ancestorsOf(team, waiting)) waits.set(task_id, waiting);
  }
  return tasks.map((task) => {
    const below = task.approval ? undefined : waits.get(task.task_id);
    return below ? { ...task, status: below.status, approval: below.approval } : task;
  });
}
