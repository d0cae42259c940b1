import { LINK_MODE } from '../../protocol/changes.ts';
import { IgnoreRules } from '../ignore-rules.ts';
import { Dirty } from './dirty.ts';
import type { Known } from './known.ts';
import { Lookout } from './lookout.ts';
import { Scan } from './scan.ts';
import { IGNORED } from './trees.ts';

/** Paths, relative to the folder. A file that counts as changed may have its old content. */
export interface Changes {
  changed: string[];
  removed: string[];
}

/** The regular files of a folder that are not ignored. It reads none, and follows no link. */
export class Listing {
  readonly #lookout = new Lookout();
  readonly #hidden: ReadonlySet<string>;
  #last?: Known;

  constructor(
    private readonly root: string,
    hidden: readonly string[],
    private readonly maxFiles: number,
  ) {
    this.#hidden = new Set(hidden.map((path) => path.toLowerCase()));
  }

  /** What has changed since the last call. Calls must take turns, and one that throws is the last. */
  async changes(signal: AbortSignal): Promise<Changes> {
    const before = this.#last;
    // A first scan shows that the folder is not too large to be given watches.
    if (!before) await this.#scan(signal);
    await this.#scan(signal);
    const changes: Changes = { changed: [], removed: [] };
    compare('', before, this.#last, changes);
    return changes;
  }

  /** Whether the last look took in this file or folder. */
  covers(path: string): boolean {
    const names = path.split('/').filter(Boolean);
    const known = names.reduce((outer, name) => outer?.inside?.children.get(name), this.#last);
    return known !== undefined && known.entry !== IGNORED;
  }

  close(): void {
    this.#lookout.close();
  }

  async #scan(signal: AbortSignal): Promise<void> {
    const { root, maxFiles } = this;
    const reported = await this.#lookout.changed(root, this.#last !== undefined);
    const dirty = reported ? Dirty.at(root, reported) : new Dirty(true);
    const has = (path: string) => path.endsWith('/.git') || this.#hidden.has(path.toLowerCase());
    const scan = new Scan({ excluded: { has }, maxFiles, signal, watch: this.#lookout.watch });
    this.#last = await scan.folder(root, IgnoreRules.around(root), this.#last, dirty);
  }
}

function compare(path: string, old: Known | undefined, next: Known | undefined, found: Changes) {
  if (old?.entry === next?.entry) return;
  if (isFile(next)) found.changed.push(path);
  else if (isFile(old)) found.removed.push(path);

  const [before, after] = [old?.inside?.children, next?.inside?.children];
  for (const name of new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])) {
    compare(path ? `${path}/${name}` : name, before?.get(name), after?.get(name), found);
  }
}

function isFile(known: Known | undefined): boolean {
  return known?.isFolder === false && known.entry !== IGNORED && known.entry.mode !== LINK_MODE;
}
