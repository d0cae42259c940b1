import { dirname } from 'node:path';

/** Absolute paths that jobs work on. A folder covers all that is in it. */
export class Claims {
  readonly #paths = new Set<string>();
  readonly #foldersAbove = new Set<string>();

  constructor(paths: readonly string[]) {
    this.add(paths);
  }

  add(paths: readonly string[]): void {
    for (const path of paths) {
      this.#paths.add(path);
      for (const folder of foldersAbove(path)) this.#foldersAbove.add(folder);
    }
  }

  touch(path: string): boolean {
    if (this.#paths.has(path) || this.#foldersAbove.has(path)) return true;
    return foldersAbove(path).some((folder) => this.#paths.has(folder));
  }
}

function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === path ? [] : [folder, ...foldersAbove(folder)];
}
