import { lstatSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { gitMode, LINK_MODE } from '../../protocol/changes.ts';
import { AgencyError, messageOf } from '../../protocol/errors.ts';
import { type Content, rebaseContent } from '../../protocol/merge.ts';
import type { TaskFiles } from '../../protocol/reports.ts';
import { listed } from '../../protocol/text.ts';
import type { Repository } from './repository.ts';

type Step = { before: Content | null; after: Content | null };

/** A task's changes to each file, by its path from the top of the repository. */
export type Hunks = Map<string, Step[]>;

/** What git ignores is left out, as `git add` would: an edited `.env` must not be published. */
export function hunksOf(repository: Repository, { root, changes }: TaskFiles): Hunks {
  const decode = (side: TaskFiles['changes'][number]['before']) =>
    side && { mode: gitMode(side.mode), bytes: Buffer.from(side.base64, 'base64') };
  const hunks: Hunks = new Map();
  for (const { path, before, after } of changes) {
    const name = relative(repository.top, join(root, path));
    if (name.split('/').includes('.git')) continue;
    hunks.set(name, [...(hunks.get(name) ?? []), { before: decode(before), after: decode(after) }]);
  }
  const input = [...hunks.keys()].map((name) => `./${name}\0`).join('');
  const ignored = repository.ask(['check-ignore', '-z', '--stdin'], { input }) ?? '';
  for (const name of ignored.split('\0')) hunks.delete(name.slice(2));
  return hunks;
}

/** The lines for `git update-index` that add the hunks, and nothing else, to what is in the index. */
export function indexUpdates(repository: Repository, hunks: Hunks): Map<string, string> {
  const entries = new Map(
    repository
      .run(['ls-files', '--stage', '-z'])
      .split('\0')
      .map((line) => [line.slice(line.indexOf('\t') + 1), line.split(' ', 2)]),
  );
  const updates = new Map<string, string>();
  const conflicts: string[] = [];
  for (const [name, steps] of hunks) {
    const [mode = '', id] = entries.get(name) ?? [];
    // As the file would be on disk, with the user's line ends and filters.
    const form = mode === LINK_MODE ? ['blob'] : ['--filters', `--path=${name}`];
    const current = id ? { mode, bytes: repository.bytes(['cat-file', ...form, id]) } : null;
    try {
      const next = steps.reduce(rebaseContent, current);
      const update = next ? `${next.mode} ${store(repository, name, next)}` : id && `0 ${id}`;
      if (update && update !== `${mode} ${id}`) updates.set(name, `${update}\t${name}\0`);
    } catch (error) {
      conflicts.push(`${name}: ${current ? messageOf(error) : 'It is not committed yet.'}`);
    }
  }
  if (conflicts.length === 0) return updates;
  const cause = "The task's changes cannot be told apart from other work. Nothing was committed.";
  throw new AgencyError('conflict', `${cause}\n${listed(conflicts, '\n')}`);
}

/** The first file on disk that lacks its hunks, as after an undo or before a merge. */
export function firstWithout({ top }: Repository, hunks: Hunks): string | undefined {
  return [...hunks].find(([name, steps]) => {
    const stats = lstatSync(join(top, name), { throwIfNoEntry: false });
    if (stats && !stats.isFile()) return false;
    const bytes = stats && readFileSync(join(top, name));
    const current = bytes ? { mode: gitMode(stats.mode.toString(8)), bytes } : null;
    try {
      const next = steps.reduce(rebaseContent, current);
      return next && current ? !next.bytes.equals(current.bytes) : next !== current;
    } catch {
      // The user has gone on working on those lines.
      return false;
    }
  })?.[0];
}

function store(repository: Repository, name: string, { mode, bytes }: Content): string {
  const form = mode === LINK_MODE ? '--no-filters' : `--path=${name}`;
  return repository.run(['hash-object', '-w', '--stdin', form], { input: bytes });
}
