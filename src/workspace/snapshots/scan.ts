import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { LINK_MODE } from '../../protocol/changes.ts';
import { codeOf } from '../../protocol/errors.ts';
import type { Draft } from '../../store/draft.ts';
import { shareEventLoop, sliceIsOver } from '../../store/slices.ts';
import { IgnoreRules } from '../ignore-rules.ts';
import { unlessUnreadable } from '../paths.ts';
import { Dirty } from './dirty.ts';
import { FileReader } from './file-reader.ts';
import { filesIn, type Inside, type Known, storeFolder } from './known.ts';
import type { Tracked } from './tracked.ts';
import { IGNORED, sameEntry } from './trees.ts';
import type { Watch } from './watch.ts';

/** Ignored, but written by hand, and often the only copy. */
const PRECIOUS = /\/\.env[^/]*$/;

const ANYWHERE = new Dirty(true);
const NOWHERE = new Dirty();

export class TooManyFiles extends Error {}

export interface ScanOptions {
  /**
   * Without one, files are only listed: none is read, a hash is new whenever its file may have
   * changed, and nothing that is ignored or unreadable is covered.
   */
  draft?: Draft;
  excluded: Pick<ReadonlySet<string>, 'has'>;
  maxFiles: number;
  /** Given for a project, whose `.git` folders are then left out. */
  tracked?: Tracked;
  watch?: Watch;
  wanted?: ReadonlySet<string>;
  signal?: AbortSignal;
}

type Kind = Dirent | Stats;

/** One pass over the files. It leaves the last scan's findings intact, since it may be cut off. */
export class Scan {
  readonly #reader: FileReader;
  #files = 0;

  constructor(private readonly options: ScanOptions) {
    this.#reader = new FileReader(options.draft, options.wanted);
  }

  async folder(
    path: string,
    inherited: IgnoreRules,
    last?: Known,
    dirty = ANYWHERE,
  ): Promise<Known | undefined> {
    const { tracked, watch, draft, maxFiles } = this.options;
    const old = last?.inside;
    const reported = Boolean(last?.inside && last.watched && !dirty.all);
    const watched = reported || (watch?.add(path, last?.watched) ?? false);
    const rules = inherited.within(path);
    const sameRules = old?.rules === rules.identity;
    const partly = reported && sameRules && lookUp(path, [...dirty.names.keys(), ...old.unwatched]);
    const kinds = partly || list(path);
    if (!kinds) return unreadable(path, draft && last);
    if (kinds.get('.git')) tracked?.add(path);
    if (!partly) for (const name of old?.children.keys() ?? []) kinds.set(name, kinds.get(name));

    const inside: Inside = {
      files: 0,
      ...old,
      rules: rules.identity,
      children: new Map(old?.children),
      unwatched: new Set(),
    };
    const changed: string[] = [];
    for (const [name, kind] of kinds) {
      if (sliceIsOver() || draft?.shouldFlush) await this.#pause();
      const before = old?.children.get(name);
      const inner = partly ? (dirty.names.get(name) ?? NOWHERE) : ANYWHERE;
      const found = kind && this.#child(`${path}/${name}`, kind, rules, sameRules, before, inner);
      const known = found instanceof Promise ? await found : found;

      if (watched && known && mustPoll(name, known)) inside.unwatched.add(name);
      if (known === before) continue;
      if (known) inside.children.set(name, known);
      else inside.children.delete(name);
      if (!sameEntry(known?.entry, before?.entry)) changed.push(name);
      inside.files += filesIn(known) - filesIn(before);
    }
    if (inside.files > maxFiles) throw new TooManyFiles();

    const same = last && old?.rules && changed.length === 0;
    const entry = same ? last.entry : await storeFolder(draft, inside, changed);
    return { entry, isFolder: true, watched, inside };
  }

  /** A file or a folder, with no regard to ignore rules. */
  async anything(path: string): Promise<Known | undefined> {
    await this.#pause();
    const kind = unlessUnreadable(() => lstatSync(path));
    if (!kind) return unreadable(path);
    return this.#child(path, kind, IgnoreRules.NOTHING, false, undefined, ANYWHERE);
  }

  /** Only a folder costs a promise. */
  #child(
    path: string,
    kind: Kind,
    rules: IgnoreRules,
    sameRules: boolean,
    last: Known | undefined,
    dirty: Dirty,
  ): Known | undefined | Promise<Known | undefined> {
    const { draft, tracked, excluded } = this.options;
    const isFolder = kind.isDirectory();
    const remembered = sameRules && last?.isFolder === isFolder ? last.byRule : undefined;
    const byRule = remembered ?? rules.ignores(path, isFolder);
    // Otherwise a command could hide a change by ignoring the file first.
    const wasCovered = last && last.entry !== IGNORED;
    const leftOut =
      !(isFolder || kind.isFile() || kind.isSymbolicLink()) ||
      excluded.has(path) ||
      (tracked && path.endsWith('/.git')) ||
      (byRule && !draft) ||
      (byRule && !wasCovered && !tracked?.has(path) && (isFolder || !PRECIOUS.test(path)));
    if (leftOut) return { entry: IGNORED, isFolder, byRule, watched: true };
    if (!isFolder) return this.#file(path, byRule, last);
    const inherited = byRule ? IgnoreRules.EVERYTHING : rules;
    return this.folder(path, inherited, last, dirty).then((known) => known && { ...known, byRule });
  }

  #file(path: string, byRule: boolean, last: Known | undefined): Known | undefined {
    if (++this.#files > this.options.maxFiles) throw new TooManyFiles();
    const watched = this.options.watch?.add(path, last?.watched) ?? false;
    return (
      unlessUnreadable(() => this.#reader.look(path, watched, byRule, last)) ??
      unreadable(path, last)
    );
  }

  /** Lets other tasks and clients have the event loop, and bounds what is held in memory. */
  async #pause(): Promise<void> {
    if (this.options.draft?.shouldFlush) await this.options.draft.flush();
    await shareEventLoop();
    this.options.signal?.throwIfAborted();
  }
}

/** An ignore file that is itself ignored, or is a link, has no watch on its content. */
function mustPoll(name: string, { watched, inside, entry }: Known): boolean {
  if (name === '.gitignore' && (entry === IGNORED || entry.mode === LINK_MODE)) return true;
  return !watched || Boolean(inside?.unwatched.size);
}

function list(folder: string): Map<string, Kind | undefined> | undefined {
  const listing = unlessUnreadable(() => readdirSync(folder, { withFileTypes: true }));
  return listing && new Map(listing.map((item) => [item.name, item]));
}

function lookUp(folder: string, names: string[]): Map<string, Kind | undefined> | undefined {
  const kindOf = (name: string) => lstatSync(`${folder}/${name}`, { throwIfNoEntry: false });
  return unlessUnreadable(() => new Map(names.map((name) => [name, kindOf(name)])));
}

/** What is there but cannot be read stays as it was last seen, or is listed as ignored. */
function unreadable(path: string, last?: Known): Known | undefined {
  try {
    lstatSync(path);
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return undefined;
  }
  const known = last?.entry.hash ? last : { entry: IGNORED, isFolder: false };
  return { ...known, watched: false };
}
