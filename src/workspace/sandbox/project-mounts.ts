import { lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { sha256 } from '../../store/hashes.ts';
import { existing, hides, isFolder, isWithin, moved, realPath } from '../paths.ts';
import type { Mount } from './linux-init.ts';
import type { Boundary, StandIn } from './sandbox.ts';

/** The project, or the copy that stands in for it, with what is guarded in it. */
export function projectMounts(boundary: Boundary): Mount[] {
  const { root, standIn, scratch } = boundary;
  const folder = standIn ? realPath(standIn.folder) : root;
  const outside = (path: string) => join(folder, relative(root, path));
  const inside = (path: string) => moved(path, folder, root);
  const show = (targets: string[], writable: boolean): Mount[] =>
    [...new Set(targets)]
      .filter((path) => isWithin(root, path) && lstatSync(outside(path), { throwIfNoEntry: false }))
      .map((target) => ({ target, source: outside(target), writable }));

  const linkedTo = existing(boundary.guarded.map(outside)).map(inside);
  const config = join(root, '.agency');
  return [
    // A mount point cannot be renamed, so the guarded paths below `.git` cannot be moved aside.
    ...show([root, join(root, '.git')], true),
    ...(standIn ? borrowedMounts(standIn, boundary) : []),
    ...show([...boundary.guarded, ...linkedTo], false).map((mount) =>
      mount.target === config
        ? { ...mount, source: configFolder(outside(config), scratch) }
        : mount,
    ),
  ];
}

export function layersOf(layers: string, name: string): string {
  return join(layers, sha256(name).slice(0, 16));
}

/** An earlier command may have made any of these a link, which must not bring a hidden folder in. */
function borrowedMounts(
  { folder, borrowed, layers }: StandIn,
  { root, hidden }: Boundary,
): Mount[] {
  const folders = borrowed
    .map((name) => join(root, name))
    .filter((path) => isWithin(root, path) && isFolder(path) && realPath(path) === path)
    .map((path) => ({
      target: path,
      source: path,
      layers: layersOf(layers, relative(root, path)),
    }));

  const target = `${folder}.objects`;
  const touchesSecret = (path: string) =>
    hidden.some((secret) => isWithin(path, secret) || hides(secret, path, root));
  const objects = existing([target])
    .filter((real) => basename(real) === 'objects' && !touchesSecret(real))
    .map((source) => ({ target, source }));
  return [...folders, ...objects];
}

/** `git clean` and `git stash -u` fail on an empty folder that they cannot remove. */
function configFolder(own: string, scratch: string): string {
  if (!lstatSync(own).isDirectory() || readdirSync(own).length > 0) return own;
  const ignored = join(scratch, 'no-config');
  mkdirSync(ignored, { recursive: true });
  writeFileSync(join(ignored, '.gitignore'), '*\n');
  return ignored;
}
