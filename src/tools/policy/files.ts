import { basename, dirname } from 'node:path';
import { isWithin } from '../../workspace/paths.ts';
import { COST, type Findings } from './findings.ts';
import { isKnown, SOME, UNKNOWN } from './marks.ts';
import type { Owner, Scene } from './scene.ts';

/** A real path. With `below`, it is a folder, and files in it whose names end so are meant. */
export interface Place {
  real: string;
  below?: string;
}

interface Alias {
  target: string;
  moved: boolean;
}

export const absolute = (directory: string, path: string) =>
  path.startsWith('/') ? path : `${directory}/${path}`;

/**
 * The scene's files, with the folders, links and moves of earlier parts of the command. Those parts
 * may fail, so a path stands both for what it is now and for what they would make it.
 */
export class Files {
  readonly #folders = new Set<string>();
  readonly #aliases = new Map<string, Alias[]>();
  /** Where files of the user's were moved to. */
  readonly #taken = new Set<string>();

  constructor(
    private readonly scene: Scene,
    private readonly findings: Findings,
  ) {}

  /** All that an absolute path may stand for. None if there is no telling. */
  places(path: string, followLast: boolean): Place[] {
    const some = path.indexOf(SOME);
    const cut = some < 0 ? path.length : path.lastIndexOf('/', some) + 1;
    const below = path.slice(cut) || undefined;
    if (below && (below.includes(UNKNOWN) || below.split('/').includes('..'))) return [];
    const reals = this.#reals(path.slice(0, cut), followLast);
    return reals.includes(UNKNOWN) ? [] : reals.map((real) => ({ real, below }));
  }

  names(folder: string): string[] {
    const made = [...this.#folders, ...this.#aliases.keys()];
    const names = this.places(folder, true).flatMap(({ real }) => [
      ...this.scene.list(real),
      ...made.filter((path) => dirname(path) === real).map((path) => basename(path)),
    ]);
    this.findings.spend(COST.name * (names.length + made.length));
    return [...new Set(names)];
  }

  /** False also where that is not sure: a file and an empty folder look alike in a scene. */
  isFolder(path: string): boolean {
    return this.places(path, true).some(
      ({ real, below }) => !below && (this.#folders.has(real) || this.scene.list(real).length > 0),
    );
  }

  exists(path: string): boolean {
    return this.places(path, false).some(({ real }) => this.owner(real) !== 'nobody');
  }

  owner(real: string): Owner {
    this.findings.spend(COST.name * this.#taken.size);
    const holdsTaken = [...this.#taken].some((path) => isWithin(real, path));
    return holdsTaken ? 'user' : this.scene.owner(real);
  }

  addFolder(path: string): void {
    for (const { real } of this.places(path, true)) this.#folders.add(real);
  }

  addAlias(path: string, alias: Alias): void {
    const sources = alias.moved ? this.places(alias.target, false) : [];
    const taken = sources.some(
      ({ real }) => this.scene.zone(real) !== 'scratch' && this.owner(real) === 'user',
    );
    for (const { real, below } of this.places(path, false)) {
      if (taken) this.#taken.add(real);
      if (!below) this.#aliases.set(real, [...(this.#aliases.get(real) ?? []), alias]);
    }
  }

  #reals(path: string, followLast: boolean, used: Alias[] = []): string[] {
    if (!isKnown(path)) return [UNKNOWN];
    const real = this.#resolve(path, followLast);
    if (this.#aliases.size === 0) return [real];

    const reals = [real];
    for (const steps of new Set([path, real])) {
      const names = steps.split('/');
      for (let count = 2; count <= names.length; count++) {
        const entry = this.#resolve(names.slice(0, count).join('/') || '/', false);
        for (const alias of this.#aliases.get(entry) ?? []) {
          const followed = alias.moved || followLast || count < names.length;
          if (!followed || used.includes(alias)) continue;
          const onward = [alias.target, ...names.slice(count)].join('/');
          reals.push(...this.#reals(onward, followLast, [...used, alias]));
        }
      }
    }
    return [...new Set(reals)];
  }

  #resolve(path: string, followLast: boolean): string {
    this.findings.spend(COST.lookup + path.length);
    return this.scene.resolve(path, followLast || /\/\.{0,2}$/.test(path));
  }
}
