import { lstatSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import { isKept, pathsOf, sameVersion } from '../../protocol/changes.ts';
import type { TaskEvent } from '../../protocol/events.ts';
import type { Worktree } from '../../protocol/task.ts';
import type { FileChange, FileVersion } from '../../protocol/tools.ts';
import { shareEventLoop } from '../../store/slices.ts';
import type { TeamStore } from '../../store/store.ts';
import { filesIn, readEntry } from '../../workspace/files.ts';
import { isFolder } from '../../workspace/paths.ts';
import { refsOf } from '../../workspace/worktrees/repository.ts';
import { type Submission, submit } from '../lifecycle.ts';
import type { Runtime } from '../runtime.ts';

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

/**
 * Fills the gaps in a worktree's `recorded` changes, from its base to its files as they are now.
 * Someone has made those by hand, in the files at `paths`.
 */
export async function withChangesByHand(
  { workspaces }: Runtime,
  team: TeamStore,
  worktree: Worktree | undefined,
  recorded: FileChange[],
): Promise<{ chain: FileChange[]; paths: Set<string> }> {
  const paths = new Set<string>();
  if (!worktree?.base || !isFolder(worktree.folder)) return { chain: recorded, paths };
  const { folder, base } = worktree;
  const { changes } = await workspaces.checkout(team, folder).snapshots.changesSince(base, []);

  const chain: FileChange[] = [];
  const reached = new Map(changes.map(({ path, before }) => [path, before]));
  const bridge = (path: string, after: FileVersion | null) => {
    const before = reached.get(path);
    if (before === undefined || isAbsolute(path) || sameVersion(before, after)) return;
    chain.push({ path, before, after });
    paths.add(path);
  };
  for (const change of recorded) {
    bridge(change.path, change.before);
    chain.push(change);
    reached.set(change.path, change.after);
  }

  const ends = new Map(changes.map(({ path, after }) => [path, after]));
  for (const [path, last] of reached) {
    if (ends.has(path) || isAbsolute(path) || last?.omitted) continue;
    // It is ignored, or back as it was in the base.
    const now = readEntry(join(folder, path), 'any');
    if (now) await team.blobs.put(now.content);
    ends.set(path, now?.version ?? null);
  }
  for (const [path, after] of ends) bridge(path, after);
  return { chain, paths };
}

/** Why the worktree of a task that `ended` must stay, if it holds work that `saved` does not. */
export async function reasonToKeep(
  runtime: Runtime,
  team: TeamStore,
  worktree: Worktree,
  saved: FileChange[],
  ended: number,
): Promise<string | undefined> {
  const { folder, refs } = worktree;
  if (refsOf(folder) !== refs) return 'It has commits or branches of its own.';
  if (!saved.every(isKept)) return 'It has files that were too large to be kept.';
  const [unsaved] = (await withChangesByHand(runtime, team, worktree, saved)).paths;
  if (unsaved) return `${unsaved} was changed in it by hand.`;

  // Snapshots see neither ignored files nor repositories.
  const known = new Set(pathsOf(saved));
  for (const file of filesIn(folder)) {
    await shareEventLoop();
    const path = relative(folder, file);
    if (known.has(path) || path.startsWith('.git/')) continue;
    if (path.includes('/.git/')) return `It has a repository in ${path.split('/.git/')[0]}.`;
    if (lstatSync(file).mtimeMs > ended + 1) return `${path} was changed in it by hand.`;
  }
  return undefined;
}

/** For a task that has just ended without a change. */
export async function clearWorktree(
  runtime: Runtime,
  team: TeamStore,
  worktree: Worktree,
): Promise<void> {
  if (await reasonToKeep(runtime, team, worktree, [], runtime.now())) return;
  await runtime.workspaces.removeWorktree(team, worktree);
}
