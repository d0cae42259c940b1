import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isFolder, isWithin } from '../paths.ts';
import type { Mount } from './linux-init.ts';
import { outermost, PRIVATE } from './private-folders.ts';
import type { Boundary } from './sandbox.ts';

/** The opened paths that take effect: a hidden one stays hidden, and the root has its own rules. */
export function openedPaths({ opened = [], hidden, root }: Boundary): string[] {
  const paths = opened.filter((path) => ![root, ...hidden].some((shut) => isWithin(shut, path)));
  return outermost(paths);
}

/**
 * To create or remove a path is to write to its folder. So that folder becomes writable, and all
 * else in it is mounted read-only.
 */
export function openedMounts(boundary: Boundary): Mount[] {
  const paths = openedPaths(boundary);
  const folders = new Map<string, string[]>();
  const pinned = new Set<string>();
  for (const path of paths) {
    let entry = path;
    while (!isFolder(dirname(entry))) entry = dirname(entry);
    const folder = dirname(entry);
    if (folder !== '/' && !PRIVATE.includes(folder)) {
      folders.set(folder, [...(folders.get(folder) ?? []), basename(entry)]);
    } else if (path !== '/' && existsSync(path)) {
      pinned.add(path);
    } else {
      throw new Error(`the sandbox cannot open ${path}, as that would open all of ${folder}`);
    }
    // A mount point cannot be renamed, so what is hidden below it stays where the list expects it.
    for (const kept of [boundary.root, ...boundary.hidden]) {
      for (let up = dirname(kept); isWithin(path, up); up = dirname(up)) pinned.add(up);
    }
  }
  return [
    ...[...folders].map(([target, only]) => ({ target, source: target, writable: true, only })),
    ...[...pinned]
      .filter((path) => ![boundary.root, ...boundary.hidden].some((shut) => isWithin(shut, path)))
      .map((target) => ({ target, source: target, writable: true })),
  ];
}
