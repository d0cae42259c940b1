import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { AgencyError, messageOf } from '../../protocol/errors.ts';
import { type Content, rebaseContent } from '../../protocol/merge.ts';
import { listed } from '../../protocol/text.ts';
import { readContent, writeContents } from './contents.ts';
import type { Hunks } from './hunks.ts';
import type { Repository } from './repository.ts';

/** The scratch folder has modes and links, whatever the project's own disk has. */
const FAITHFUL = ['-c', 'core.fileMode=true', '-c', 'core.symlinks=true'];

export type Contents = Map<string, Content | null>;

/** The files as the index has them, in the form that they take on disk. */
export function stagedContents(repository: Repository, names: string[], scratch: string): Contents {
  const folder = mkdtempSync(join(scratch, 'staged-'));
  const entries = repository.entries();
  const input = names.filter((name) => entries.has(name)).join('\0');
  const options = [`--prefix=${folder}/`, '--ignore-skip-worktree-bits', '-z', '--stdin'];
  repository.run([...FAITHFUL, 'checkout-index', ...options], { input });
  return new Map(names.map((name) => [name, readContent(join(folder, name))]));
}

/** The files that change when the hunks are added to `contents`. */
export function withHunks(contents: Contents, hunks: Hunks): Contents {
  const changed: Contents = new Map();
  const conflicts: string[] = [];
  for (const [name, { steps }] of hunks) {
    const current = contents.get(name) ?? null;
    try {
      const next = steps.reduce(rebaseContent, current);
      const same =
        next && current && next.mode === current.mode && next.bytes.equals(current.bytes);
      if (!same && next !== current) changed.set(name, next);
    } catch (error) {
      conflicts.push(`${name}: ${current ? messageOf(error) : 'It is not committed yet.'}`);
    }
  }
  if (conflicts.length === 0) return changed;
  const cause = "The task's changes cannot be told apart from other work. Nothing was committed.";
  throw new AgencyError('conflict', `${cause}\n${listed(conflicts, '\n')}`);
}

/** Git reads the files from a scratch folder, so its line-end rules and filters apply as usual. */
export function stage(repository: Repository, contents: Contents, scratch: string): void {
  const folder = mkdtempSync(join(scratch, 'next-'));
  const gitFolder = repository.run(['rev-parse', '--absolute-git-dir']);
  const there = [
    '-C',
    folder,
    `--git-dir=${gitFolder}`,
    '--work-tree=.',
    '-c',
    'core.fsmonitor=false',
  ];
  const update = (flag: string, wanted: boolean) => {
    const input = [...contents].flatMap(([name, content]) => (!content === wanted ? [] : name));
    repository.run([...FAITHFUL, ...there, 'update-index', flag, '-z', '--stdin'], {
      input: input.join('\0'),
    });
  };
  update('--force-remove', false);
  writeContents(folder, contents);
  update('--add', true);
}
