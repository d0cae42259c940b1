import type { TaskRecord } from '../../protocol/task.ts';
import type { FileChange } from '../../protocol/tools.ts';
import type { TeamStore } from '../../store/store.ts';
import { changesOf } from '../history.ts';

/** A task, or one of the undos and merges that go back to it. */
interface Member {
  task: TaskRecord;
  /** Whether it puts the first task's work into the project, rather than taking it out. */
  adds: boolean;
}

export interface Standing {
  /** Whether the project has, as far as the log knows, what this task did to the file. */
  stands(path: string): boolean;
  /** What the merges and redos have brought that still stands. */
  brought: FileChange[];
}

/** Content cannot tell what has been undone: a line that the user has added may equal the task's. */
export async function standingOf(team: TeamStore, subject: TaskRecord): Promise<Standing> {
  let first = subject;
  while (first.subject_id) first = await team.records.get(first.subject_id);
  const family: Member[] = [{ task: first, adds: true }];
  for (const { task, adds } of family) {
    for (const next of await team.records.about(task.task_id)) {
      family.push({ task: next, adds: next.pipeline === 'merge' || !adds });
    }
  }

  const files = new Map<string, FileChange[]>();
  const byAge = family.slice(1).sort((a, b) => a.task.created_at.localeCompare(b.task.created_at));
  for (const { task, adds } of byAge) {
    for (const change of await changesOf(team, task.task_id)) {
      files.set(change.path, adds ? [...(files.get(change.path) ?? []), change] : []);
    }
  }
  const adds = family.find(({ task }) => task.task_id === subject.task_id)?.adds;
  const isIn = (path: string) =>
    files.has(path) ? files.get(path)?.length !== 0 : !first.worktree || path.startsWith('/');
  return { stands: (path) => isIn(path) === adds, brought: [...files.values()].flat() };
}
