import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { gitMode } from '../../protocol/changes.ts';
import { type Content, rebaseContent } from '../../protocol/merge.ts';
import type { TaskFiles } from '../../protocol/reports.ts';
import { readContent } from './contents.ts';
import type { Repository } from './repository.ts';

type Step = { before: Content | null; after: Content | null };

/** A task's changes to each file, by its path from the top of the repository. */
export type Hunks = Map<string, { steps: Step[]; versions: string[] }>;

/** `nested` are the files that belong to a submodule, or to another repository within this one. */
export function hunksOf(repository: Repository, { root, changes, versions }: TaskFiles) {
  const decode = (side: TaskFiles['changes'][number]['before']) =>
    side && { mode: gitMode(side.mode), bytes: Buffer.from(side.base64, 'base64') };
  const entries = repository.entries();
  const isNested = (name: string): boolean =>
    name !== '.' &&
    (entries.get(name) === '160000' ||
      name.endsWith('/.git') ||
      existsSync(join(repository.top, name, '.git')) ||
      isNested(dirname(name)));

  const hunks: Hunks = new Map();
  const nested: string[] = [];
  for (const { path, before, after } of changes) {
    const name = relative(repository.top, join(root, path));
    const steps = [
      ...(hunks.get(name)?.steps ?? []),
      { before: decode(before), after: decode(after) },
    ];
    if (isNested(name)) nested.push(name);
    else hunks.set(name, { steps, versions: versions[path] ?? [] });
  }
  return { hunks: withoutIgnored(repository, hunks), nested };
}

/** As `git add` would have it: an edited `.env` must not be published. */
export function withoutIgnored(repository: Repository, hunks: Hunks): Hunks {
  const present = [...hunks].filter(([, { steps }]) => steps.at(-1)?.after);
  const input = present.map(([name]) => `./${name}\0`).join('');
  const found = repository.run(['check-ignore', '-z', '--stdin'], { input, alsoFine: 1 });
  const ignored = new Set(found.split('\0'));
  return only(hunks, (name) => !ignored.has(`./${name}`));
}

export function only(hunks: Hunks, wanted: (name: string) => boolean): Hunks {
  return new Map([...hunks].filter(([name]) => wanted(name)));
}

/** The first file on disk that lacks its hunks, as after an undo or before a merge. */
export function firstWithout({ top }: Repository, hunks: Hunks): string | undefined {
  return [...hunks].find(([name, { steps }]) => {
    const current = readContent(join(top, name));
    try {
      const next = steps.reduce(rebaseContent, current);
      return next && current ? !next.bytes.equals(current.bytes) : next !== current;
    } catch {
      // The user has gone on working on those lines.
      return false;
    }
  })?.[0];
}
