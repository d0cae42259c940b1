import type { TaskEvent } from '../protocol/events.ts';
import type { FileChange } from '../protocol/tools.ts';
import type { TeamStore } from '../store/store.ts';

/** The events of a task and of all its descendants, in order of time. */
export async function historyOf(team: TeamStore, taskId: string): Promise<TaskEvent[]> {
  const logs = [await team.log.read(taskId)];
  for (const event of logs[0] ?? []) {
    if (event.type === 'child.started') logs.push(await historyOf(team, event.child_id));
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
