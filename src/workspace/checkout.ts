import { chmodSync, existsSync, mkdirSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { Blobs } from '../store/blobs.ts';
import { hookFolders } from './git-config.ts';
import { existing, isFolder, isWithin } from './paths.ts';
import { Snapshots } from './snapshots/snapshots.ts';

/** What in `.git` can make git start a program. */
const GIT_CONTROLS = ['hooks', 'config', 'config.worktree', 'modules', 'worktrees'];

/** A project folder, and what the tasks that work in it must share. */
export class Checkout {
  readonly snapshots: Snapshots;
  #sandboxes = 0;

  constructor(
    readonly root: string,
    blobs: Blobs,
  ) {
    this.snapshots = new Snapshots(root, blobs);
  }

  /**
   * The paths that a sandbox must keep read-only. Only what exists can be guarded, so an empty
   * `.agency` stands in until the last sandbox has released its guard.
   */
  guard(): { paths: string[]; release(): void } {
    const config = join(this.root, '.agency');
    const git = join(this.root, '.git');
    const own = this.#gitFolder();
    const controls = own ? GIT_CONTROLS.map((name) => join(own, name)) : [];
    attempt(() => mkdirSync(config));
    if (own) attempt(() => mkdirSync(join(own, 'hooks')));
    // A `.git` that is a file or a link says where the repository is, so it is a control too.
    const paths = [config, ...controls, ...hookFolders(this.root), ...(own === git ? [] : [git])];

    this.#sandboxes++;
    const release = () => {
      attempt(() => this.sweep());
      if (--this.#sandboxes === 0) attempt(() => rmdirSync(config));
    };
    return { paths: paths.filter(existsSync), release };
  }

  /** A repository's own `.git` never has this file. It would give git another config and hooks. */
  sweep(): void {
    const git = this.#gitFolder();
    if (!git || !existsSync(join(git, 'commondir'))) return;
    chmodSync(git, statSync(git).mode | 0o700);
    rmSync(join(git, 'commondir'), { force: true, recursive: true });
  }

  /** Where `.git` really is, unless that is outside the project: a command may have made the link. */
  #gitFolder(): string | undefined {
    return existing([join(this.root, '.git')]).find(
      (real) => isWithin(this.root, real) && isFolder(real),
    );
  }
}

/** For folders that may already be there, hold files, or lie in a read-only project. */
function attempt(change: () => void): void {
  try {
    change();
  } catch {}
}
