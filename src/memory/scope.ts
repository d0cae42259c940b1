import ignore from 'ignore';

/** A part of a folder. It is plain data, so that it can go to another thread. */
export interface Scope {
  /** A file or folder in it, or all of it if this is empty. */
  under: string;
  /** Patterns as in a .gitignore in `under`, one of which a file must match. */
  globs?: string[];
}

/** Tells whether a file, named from the folder, is in the scope. */
export function within({ under, globs }: Scope): (path: string) => boolean {
  const prefix = under && `${under}/`;
  const matcher = globs && ignore({ allowRelativePaths: true }).add(globs);
  return (path) =>
    path.startsWith(prefix)
      ? (matcher?.ignores(path.slice(prefix.length)) ?? true)
      : path === under && !matcher;
}
