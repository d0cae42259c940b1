import { rm } from 'node:fs/promises';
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

/** A command can leave files that it made undeletable. That must not keep a task from ending. */
export function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true }).catch(() => {});
}
