import { isAbsolute, join } from 'node:path';
import { isKept, sameVersion } from '../protocol/changes.ts';
import type { TaskEvent } from '../protocol/events.ts';
import type { WorkspaceSpec, Worktree } from '../protocol/task.ts';
import type { FileChange } from '../protocol/tools.ts';
import type { TeamStore } from '../store/store.ts';
import { readEntry } from '../workspace/files.ts';
import { isFolder } from '../workspace/paths.ts';
import { refsOf } from '../workspace/worktrees/repository.ts';
import { type Submission, submit } from './lifecycle.ts';
import type { Runtime } from './runtime.ts';

/** Queues a task on a copy of the project as it is at this moment. */
export async function submitInWorktree(
  runtime: Runtime,
  team: TeamStore,
  submission: Submission,
): Promise<TaskEvent> {
  const { workspaces } = runtime;
  const { taskId, spec } = submission;
  const copy = await workspaces.copy(spec.workspace, 'worktrees', taskId);
  let created: TaskEvent | undefined;
  try {
    const { snapshots } = workspaces.checkout(team, copy.folder);
    const worktree = { ...copy, base: await snapshots.take([], undefined, copy.folder) };
    const workspace = { ...spec.workspace, worktree };
    created = await submit(runtime, team, { ...submission, spec: { ...spec, workspace } });
    return created;
  } finally {
    // An earlier task may have had the same idempotency key.
    if (created?.task_id !== taskId) await workspaces.removeWorktree(team, copy);
  }
}

/** What someone has changed in a worktree by hand, which is all that `recorded` does not explain. */
export async function changesByHand(
  { workspaces }: Runtime,
  team: TeamStore,
  { folder, base }: Worktree,
  recorded: readonly FileChange[],
): Promise<FileChange[]> {
  if (!base || !isFolder(folder)) return [];
  const { changes } = await workspaces.checkout(team, folder).snapshots.changesSince(base, []);
  const found = new Map(changes.map((change) => [change.path, change]));
  for (const { path, after: before } of new Map(
    recorded.map((each) => [each.path, each]),
  ).values()) {
    if (isAbsolute(path) || before?.omitted) {
      found.delete(path);
      continue;
    }
    // It may be ignored, or be back as it was in the base.
    const now = found.has(path) ? undefined : readEntry(join(folder, path), 'any');
    if (now) await team.blobs.put(now.content);
    found.set(path, { path, before, after: found.get(path)?.after ?? now?.version ?? null });
  }
  return [...found.values()].filter(({ before, after }) => !sameVersion(before, after));
}

/** Why the worktree must stay, if it holds work that is neither in its base nor in `saved`. */
export async function reasonToKeep(
  runtime: Runtime,
  team: TeamStore,
  worktree: Worktree,
  saved: readonly FileChange[],
): Promise<string | undefined> {
  if (refsOf(worktree.folder) !== worktree.refs) return 'It has commits or branches of its own.';
  if (!saved.every(isKept)) return 'It has files that were too large to be kept.';
  const [byHand] = await changesByHand(runtime, team, worktree, saved);
  return byHand && `${byHand.path} was changed in it by hand.`;
}

export async function clearWorktree(
  runtime: Runtime,
  team: TeamStore,
  { worktree }: WorkspaceSpec,
  saved: readonly FileChange[],
): Promise<void> {
  if (!worktree || (await reasonToKeep(runtime, team, worktree, saved))) return;
  await runtime.workspaces.removeWorktree(team, worktree);
}
