import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AgencyError } from '../../protocol/errors.ts';
import { type Hunks, indexUpdates } from './hunks.ts';
import { Repository } from './repository.ts';

const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];

export interface Commit {
  commit: string;
  branch?: string;
  files: string[];
}

/** Commits on the current branch, through an index of its own. What the user has staged stays so. */
export function commitHere(repository: Repository, hunks: Hunks, message: string): Commit {
  if (UNDER_WAY.some((name) => repository.commitOf(name))) {
    throw new AgencyError('conflict', 'Git is in the middle of a merge. Finish that first.');
  }
  return inScratch((scratch) => {
    const own = repository.withIndex(join(scratch, 'index'));
    own.run(['read-tree', repository.commitOf('HEAD') ?? '--empty']);
    const staged = new Set(
      repository.run(['diff', '--cached', '--name-only', '--no-renames', '-z']).split('\0'),
    );
    const alongStaged = indexUpdates(
      repository,
      new Map([...hunks].filter(([name]) => staged.has(name))),
    );

    const files = commitIndex(own, hunks, message, scratch);
    // Otherwise the user's index would now show the commit as taken back.
    const plain = files.filter((name) => !staged.has(name));
    const reset = [
      '--literal-pathspecs',
      'reset',
      '--quiet',
      '--pathspec-from-file=-',
      '--pathspec-file-nul',
    ];
    if (plain.length > 0) repository.run(reset, { input: plain.join('\0') });
    updateIndex(repository, alongStaged);
    const branch = repository.ask(['symbolic-ref', '--short', 'HEAD']);
    return { commit: repository.run(['rev-parse', 'HEAD']), branch, files };
  });
}

/** Commits on a new branch from `base`. Hooks run in a checkout of their own, not on the user's. */
export function commitOnBranch(
  repository: Repository,
  hunks: Hunks,
  message: string,
  { branch, base }: { branch: string; base: string },
): Commit {
  repository.run(['check-ref-format', '--branch', branch]);
  if (repository.commitOf(`refs/heads/${branch}`)) {
    throw new AgencyError('conflict', `The branch ${branch} exists. Name another with --branch.`);
  }
  return inScratch((scratch) => {
    const aside = new Repository(join(scratch, 'checkout'));
    repository.run(['worktree', 'add', '--detach', '--no-checkout', aside.top, base]);
    try {
      aside.run(['read-tree', 'HEAD']);
      const files = commitIndex(aside, hunks, message, scratch, () =>
        aside.run(['checkout-index', '--all']),
      );
      const commit = aside.run(['rev-parse', 'HEAD']);
      repository.run(['branch', branch, commit]);
      return { commit, branch, files };
    } finally {
      repository.run(['worktree', 'remove', '--force', aside.top]);
    }
  });
}

function commitIndex(
  repository: Repository,
  hunks: Hunks,
  message: string,
  scratch: string,
  beforeHooks?: () => void,
): string[] {
  const updates = indexUpdates(repository, hunks);
  if (updates.size === 0) {
    throw new AgencyError('conflict', "There is nothing to commit: git has the task's changes.");
  }
  updateIndex(repository, updates);
  beforeHooks?.();
  writeFileSync(join(scratch, 'message'), message.replaceAll('\0', ''));
  repository.run(['commit', '--quiet', '--file', join(scratch, 'message')], { loud: true });
  return [...updates.keys()];
}

function updateIndex(repository: Repository, updates: Map<string, string>): void {
  repository.run(['update-index', '-z', '--index-info'], { input: [...updates.values()].join('') });
}

function inScratch<Result>(work: (scratch: string) => Result): Result {
  const scratch = mkdtempSync(join(tmpdir(), 'agency-commit-'));
  try {
    return work(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
