import { chmod, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { WorkspaceSpec, Worktree } from '../../protocol/task.ts';
import { copyProject } from './copy.ts';
import { copyRepository, refsOf, shelve } from './repository.ts';

/** Copies what a task sees of its project into `shelf`, which then holds all that is the copy's. */
export async function makeWorktree(
  { root, worktree }: WorkspaceSpec,
  shelf: string,
  hidden: readonly string[],
): Promise<Worktree> {
  const source = worktree?.folder ?? root;
  await removeFolder(shelf);
  try {
    const folder = shelve(root, shelf);
    const borrowed = await copyProject(source, folder, hidden);
    copyRepository(root, folder, hidden);
    return {
      folder,
      layers: join(shelf, 'layers'),
      borrowed: [...new Set([...borrowed, ...(worktree?.borrowed ?? [])])],
      refs: refsOf(folder),
    };
  } catch (error) {
    await removeFolder(shelf);
    throw error;
  }
}

/** What cannot be removed stays: that must not keep a task from ending. */
export function removeFolder(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true });
  return remove()
    .catch(() => unlock(folder).then(remove))
    .catch(() => {});
}

/** Commands and overlays leave folders that not even their owner may enter. */
async function unlock(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    // The first try may still be removing some.
    if (entry.isDirectory()) await unlock(join(folder, entry.name)).catch(() => {});
  }
}
