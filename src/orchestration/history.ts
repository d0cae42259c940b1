import type { TaskEvent } from '../protocol/events.ts';
import type { FileChange } from '../protocol/tools.ts';
import type { TeamStore } from '../store/store.ts';

/** The events of a task, its descendants and the tasks that they carry on from, in order of time. */
export async function historyOf(team: TeamStore, taskId: string): Promise<TaskEvent[]> {
  const ids = new Set([taskId]);
  const logs: TaskEvent[][] = [];
  for (const id of ids) {
    const events = await team.log.read(id);
    for (const event of events) {
      if (event.type === 'child.started') ids.add(event.child_id);
      if (event.type === 'task.created' && event.carries_on && event.retry_of)
        ids.add(event.retry_of);
    }
    logs.push(events);
  }
  return logs.flat().sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
}

/** A version whose content has given way to newer ones is marked as omitted. */
export function changesIn(
  { blobs }: TeamStore,
  events: readonly TaskEvent[],
): Promise<FileChange[]> {
  return blobs.keep(events.flatMap((event) => ('changes' in event && event.changes) || []));
}

export async function changesOf(team: TeamStore, taskId: string): Promise<FileChange[]> {
  return changesIn(team, await historyOf(team, taskId));
}
