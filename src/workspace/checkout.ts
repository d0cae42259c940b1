import { existsSync, mkdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Mutex } from 'async-mutex';
import type { Blobs } from '../store/blobs.ts';
import { isFolder } from './paths.ts';
import { Snapshots } from './snapshots.ts';

/** What in `.git` can make git start a program. */
const GIT_CONTROLS = ['hooks', 'config', 'config.worktree', 'modules', 'worktrees'];

/** A project folder, and what the tasks that work in it must share. */
export class Checkout {
  readonly snapshots: Snapshots;
  readonly #writer = new Mutex();
  #sandboxes = 0;

  constructor(
    readonly root: string,
    blobs: Blobs,
  ) {
    this.snapshots = new Snapshots(root, blobs);
  }

  /** Snapshots cannot say who wrote, so writers take turns. `signal` ends only the wait. */
  inTurn<Result>(signal: AbortSignal, write: () => Promise<Result>): Promise<Result> {
    signal.throwIfAborted();
    return new Promise((resolve, reject) => {
      const leave = () => reject(signal.reason);
      signal.addEventListener('abort', leave);
      void this.#writer.runExclusive(async () => {
        signal.removeEventListener('abort', leave);
        if (!signal.aborted) await write().then(resolve, reject);
      });
    });
  }

  /**
   * The paths that a sandbox must keep read-only. Only what exists can be guarded, so an empty
   * `.agency` stands in until the last sandbox calls `unguard`.
   */
  guard(): string[] {
    this.#sandboxes++;
    const git = join(this.root, '.git');
    const folders = [join(this.root, '.agency'), ...(isFolder(git) ? [join(git, 'hooks')] : [])];
    for (const folder of folders) attempt(() => mkdirSync(folder));
    const controls = isFolder(git) ? GIT_CONTROLS.map((name) => join(git, name)) : [git];
    return [...new Set([...folders, ...controls])].filter(existsSync);
  }

  unguard(): void {
    this.sweep();
    if (--this.#sandboxes === 0) attempt(() => rmdirSync(join(this.root, '.agency')));
  }

  /** A repository's own `.git` never has this file. It would give git another config and hooks. */
  sweep(): void {
    const redirect = join(this.root, '.git/commondir');
    if (existsSync(redirect)) rmSync(redirect, { force: true, recursive: true });
  }
}

/** For folders that may already be there, hold files, or lie in a read-only project. */
function attempt(change: () => void): void {
  try {
    change();
  } catch {}
}
