import type { FileChange, FileVersion } from './tools.ts';

export const LINK_MODE = '120000';

export function isOwnChange({ doubt }: FileChange): boolean {
  return doubt !== 'probably_yours';
}

/** Whether the store has the content of both sides. */
export function isKept({ before, after }: FileChange): boolean {
  return !before?.omitted && !after?.omitted;
}

export function sameVersion(a: FileVersion | null, b: FileVersion | null): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}

/** Git knows plain files, executable files and links, and no other permissions. */
export function gitMode(mode: string): string {
  if (mode === LINK_MODE) return mode;
  return Number.parseInt(mode, 8) & 0o100 ? '100755' : '100644';
}

/**
 * Joins a file's successive changes into one. If someone else changed it in between, they stay
 * apart, so that the other person's work is not shown as the task's.
 */
export function netChanges(changes: readonly FileChange[]): FileChange[] {
  const byPath = new Map<string, FileChange[]>();
  for (const change of changes) {
    const runs = byPath.get(change.path) ?? [];
    const last = runs.at(-1);
    if (last && sameVersion(last.after, change.before)) {
      Object.assign(last, { after: change.after, doubt: last.doubt ?? change.doubt });
    } else runs.push({ ...change });
    byPath.set(change.path, runs);
  }
  return [...byPath.keys()]
    .sort()
    .flatMap((path) => byPath.get(path) ?? [])
    .filter(({ before, after }) => !sameVersion(before, after));
}

/** The changes that take these back. */
export function inverted(changes: readonly FileChange[]): FileChange[] {
  return changes.map((each) => ({ ...each, before: each.after, after: each.before })).reverse();
}

export function actionOf({ before, after }: FileChange): 'create' | 'change' | 'delete' {
  if (!before) return 'create';
  return after ? 'change' : 'delete';
}

export function pathsOf(changes: readonly { path: string }[]): string[] {
  return [...new Set(changes.map(({ path }) => path))];
}
