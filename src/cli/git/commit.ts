import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { AgencyError } from '../../protocol/errors.ts';
import { listed } from '../../protocol/text.ts';
import { say } from '../terminal.ts';
import { type Hunks, only, withoutIgnored } from './hunks.ts';
import { Repository } from './repository.ts';
import { stage, stagedContents, withHunks } from './staging.ts';

const UNDER_WAY = ['MERGE_HEAD', 'CHERRY_PICK_HEAD', 'REVERT_HEAD'];

export interface Draft {
  hunks: Hunks;
  message: string;
  /** Whether to run the hooks that can refuse it. */
  verify: boolean;
}

export interface Commit {
  commit: string;
  branch?: string;
  files: string[];
}

/** Commits on the current branch, through an index of its own. What the user has staged stays so. */
export function commitHere(repository: Repository, draft: Draft): Commit {
  if (UNDER_WAY.some((name) => repository.commitOf(name))) {
    throw new AgencyError('conflict', 'Git is in the middle of a merge. Finish that first.');
  }
  return inScratch(repository, (scratch) => {
    const own = repository.withIndex(join(scratch, 'index'));
    own.run(['read-tree', repository.commitOf('HEAD') ?? '--empty']);
    const files = addHunks(own, draft.hunks, scratch);
    const users = stagedByUser(repository, draft.hunks, scratch);
    const alongStaged = withHunks(
      users,
      only(draft.hunks, (name) => users.has(name)),
    );
    const commit = commitIndex(own, files, draft, scratch);

    // Otherwise the user's index would now show the commit as taken back.
    const input = files.filter((name) => !users.has(name)).join('\0');
    const paths = ['--pathspec-from-file=-', '--pathspec-file-nul'];
    if (input) repository.run(['--literal-pathspecs', 'reset', '--quiet', ...paths], { input });
    stage(repository, alongStaged, scratch);
    return { commit, branch: repository.branch(), files };
  });
}

/** Commits on a new branch from `base`. Hooks run in a checkout of their own, not on the user's. */
export function commitOnBranch(
  repository: Repository,
  draft: Draft,
  { branch, base }: { branch: string; base: string },
): Commit {
  repository.run(['check-ref-format', '--branch', branch]);
  if (repository.commitOf(`refs/heads/${branch}`)) {
    throw new AgencyError('conflict', `The branch ${branch} exists. Name another with --branch.`);
  }
  return inScratch(repository, (scratch) => {
    const aside = new Repository(join(scratch, 'checkout'));
    repository.run(['worktree', 'add', '--detach', '--no-checkout', aside.top, base]);
    try {
      const checkOut = (hunks: Hunks) => {
        const added = addHunks(aside, hunks, scratch);
        aside.run(['checkout-index', '--all', '--force']);
        return added;
      };
      aside.run(['read-tree', 'HEAD']);
      // The task's own ignore rules may not have reached the user's files.
      const isRules = (name: string) => basename(name) === '.gitignore';
      const rules = checkOut(only(draft.hunks, isRules));
      const rest = checkOut(
        withoutIgnored(
          aside,
          only(draft.hunks, (name) => !isRules(name)),
        ),
      );
      const files = [...rules, ...rest].sort();

      const hooks = resolve(repository.top, repository.run(['rev-parse', '--git-path', 'hooks']));
      const commit = commitIndex(aside, files, draft, scratch, ['-c', `core.hooksPath=${hooks}`]);
      repository.run(['branch', branch, commit]);
      return { commit, branch, files };
    } finally {
      repository.run(['worktree', 'remove', '--force', aside.top]);
    }
  });
}

function addHunks(repository: Repository, hunks: Hunks, scratch: string): string[] {
  const changed = withHunks(stagedContents(repository, [...hunks.keys()], scratch), hunks);
  stage(repository, changed, scratch);
  return [...changed.keys()];
}

/** What is staged of these files, unless it is a version of the task's, as after its `git add`. */
function stagedByUser(repository: Repository, hunks: Hunks, scratch: string) {
  const { hash } = process.getBuiltinModule('node:crypto');
  const staged = repository.run(['diff', '--cached', '--name-only', '--no-renames', '-z']);
  const contents = stagedContents(
    repository,
    staged.split('\0').filter((name) => hunks.has(name)),
    scratch,
  );
  for (const [name, content] of contents) {
    if (content && hunks.get(name)?.versions.includes(hash('sha256', content.bytes)))
      contents.delete(name);
  }
  return contents;
}

function commitIndex(
  repository: Repository,
  files: string[],
  { message, verify }: Draft,
  scratch: string,
  settings: string[] = [],
): string {
  if (files.length === 0) {
    throw new AgencyError('conflict', "There is nothing to commit: git has the task's changes.");
  }
  const file = join(scratch, 'message');
  writeFileSync(file, message.replaceAll('\0', ''));
  const options = ['--quiet', `--file=${file}`, verify ? '--verify' : '--no-verify'];
  const planned = repository.run(['write-tree']);
  repository.run([...settings, 'commit', ...options], { loud: true });
  const altered = repository.run(['diff-tree', '-r', '--name-only', planned, 'HEAD']);
  if (altered) {
    const names = listed(altered.split('\n'));
    say(
      `A hook changed the commit, perhaps by adding work of yours: ${names}`,
      'warning',
      process.stderr,
    );
  }
  return repository.run(['rev-parse', 'HEAD']);
}

/** In git's own folder, so that hooks which run there still find the project's node_modules above. */
function inScratch<Result>(repository: Repository, work: (scratch: string) => Result): Result {
  const scratch = mkdtempSync(join(repository.run(['rev-parse', '--absolute-git-dir']), 'agency-'));
  try {
    return work(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
