import { Mutex } from 'async-mutex';
import { plural } from '../../protocol/text.ts';
import type { FileChange } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { Draft } from '../../store/draft.ts';
import type { Claim } from '../../store/quota.ts';
import { IgnoreRules } from '../ignore-rules.ts';
import { isWithin, repositoryTop } from '../paths.ts';
import { Dirty } from './dirty.ts';
import { filesIn, type Known, recall } from './known.ts';
import { Lookout } from './lookout.ts';
import { Scan, TooManyFiles } from './scan.ts';
import { Tracked } from './tracked.ts';
import { diffTrees } from './trees.ts';

const MAX_FILES = 300_000;
/** Fewer files than this are scanned in about the time that git takes to start. */
const WATCH_FROM_FILES = 200;

/** Records the state of a folder's files in the blob store, looking only at those that changed. */
export class Snapshots {
  readonly #turn = new Mutex();
  readonly #tracked = new Tracked();
  readonly #lookout = new Lookout();
  #last?: Known;
  /** Keeps the last snapshot from eviction, since the next builds on it. */
  #draft?: Draft;
  #refused: Claim[] = [];
  /** What the last scan left out. Unset while the watch's reports alone are not enough. */
  #excluded?: string;

  constructor(
    private readonly root: string,
    private readonly blobs: Blobs,
    private readonly watchFromFiles = WATCH_FROM_FILES,
  ) {}

  /**
   * Returns the hash of the root's tree. Nothing in `excluded` is looked at. The snapshot lasts
   * until the next, or for as long as it is the one that `holder` holds.
   */
  take(excluded: readonly string[], signal?: AbortSignal, holder?: string): Promise<string> {
    return this.#turn.runExclusive(async () => {
      if (holder && !this.#last) await this.#resume(await this.blobs.heldBy(holder));
      const snapshot = await this.#take(excluded, signal);
      if (holder) await this.blobs.hold(holder, snapshot);
      return snapshot;
    });
  }

  /** Takes a snapshot, and keeps the versions that differ from the held one, `before`. */
  changesSince(
    before: string,
    excluded: readonly string[],
  ): Promise<{ snapshot: string; changes: FileChange[] }> {
    return this.#turn.runExclusive(async () => {
      if (!this.#last) await this.#resume(before);
      const snapshot = await this.#take(excluded);
      const changes = await diffTrees(this.blobs, before, snapshot);
      return { snapshot, changes: await this.blobs.keep(changes) };
    });
  }

  get isCold(): boolean {
    return !this.#last && !this.#turn.isLocked();
  }

  /** Gives back the watches, and lets the last snapshot be evicted. */
  close(): Promise<void> {
    return this.#turn.runExclusive(() => {
      this.#lookout.close();
      this.#draft?.close();
      this.#last = this.#draft = undefined;
      this.#refused = [];
    });
  }

  /** What was covered before a restart stays covered. */
  async #resume(snapshot: string | undefined): Promise<void> {
    if (snapshot) this.#last = await recall(this.blobs, snapshot);
  }

  async #take(excluded: readonly string[], signal?: AbortSignal): Promise<string> {
    const within = excluded.filter((path) => isWithin(this.root, path));
    const wasLarge = this.#isLarge;
    const snapshot = await this.#scan(within, signal);
    // Watches must be there before the files are read, and only a scan tells if they are worth it.
    return !wasLarge && this.#isLarge && process.platform === 'linux'
      ? this.#scan(within, signal)
      : snapshot;
  }

  get #isLarge(): boolean {
    return filesIn(this.#last) >= this.watchFromFiles;
  }

  async #scan(excluded: string[], signal?: AbortSignal): Promise<string> {
    const retried = this.#refused.length ? await this.blobs.quota.roomFor(this.#refused) : [];
    const wanted = new Set(retried.map(({ hash }) => hash));
    const comparable = wanted.size === 0 && this.#excluded === JSON.stringify(excluded);
    this.#excluded = undefined;
    const dirty = await this.#dirty();
    dirty.all ||= !comparable;

    const draft = this.blobs.draft();
    try {
      const scan = new Scan({
        ...{ draft, wanted, signal, excluded: new Set(excluded) },
        ...{ maxFiles: MAX_FILES, tracked: this.#tracked, watch: this.#lookout.watch },
      });
      const known = await scan.folder(this.root, IgnoreRules.around(this.root), this.#last, dirty);
      const snapshot = known?.inside ? known.entry.hash : draft.addTree([]);
      await draft.finish(snapshot);
      this.#draft?.close();
      [this.#last, this.#draft, this.#excluded] = [known, draft, JSON.stringify(excluded)];
      this.#refused = this.#refused.filter(({ hash }) => !wanted.has(hash)).concat(draft.refused);
      return snapshot;
    } catch (error) {
      draft.close();
      if (!(error instanceof TooManyFiles)) throw error;
      const limit = `The project has over ${plural(MAX_FILES, 'file')} that are not ignored`;
      throw new Error(`${limit}. Start the task in a smaller folder, or extend .gitignore.`);
    }
  }

  async #dirty(): Promise<Dirty> {
    const newlyTracked = this.#tracked.refresh();
    this.#tracked.add(repositoryTop(this.root));
    const changed = await this.#lookout.changed(this.root, this.#isLarge);
    return changed ? Dirty.at(this.root, [...changed, ...newlyTracked]) : new Dirty(true);
  }
}
