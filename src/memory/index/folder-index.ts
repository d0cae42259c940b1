import { setTimeout as sleep } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import type { VectorStatus } from '../../protocol/embeddings-config.ts';
import { AgencyError } from '../../protocol/errors.ts';
import { plural } from '../../protocol/text.ts';
import { Listing } from '../../workspace/snapshots/listing.ts';
import { TooManyFiles } from '../../workspace/snapshots/scan.ts';
import type { Contents, ContentsOptions, Helpers } from './contents.ts';
import type { EmbeddingSetup } from './embedding-setup.ts';
import type { Parsers } from './parsers.ts';
import { type Remote, Thread } from './threads/thread.ts';

const CLOSE_WAIT_MS = 3000;
const SAVE_EVERY_MS = 60_000;
/** Looking for changes in the background takes at most one part in so many of the time. */
const REST_FACTOR = 20;

export interface FolderOptions extends ContentsOptions {
  hidden: readonly string[];
  maxFiles: number;
}

/** What all indexes share. */
export interface Shared {
  parsers: Parsers;
  /** Hears how the vectors stand, whenever work on them ends. */
  onVectors(status: VectorStatus): void;
}

/**
 * The index of one folder. The server finds out which files have changed, and a thread does the
 * rest. If the two may be out of step, it ends, and the next search makes a new one from the cache.
 */
export class FolderIndex {
  /** The config as it is now, with the last caller's variables. */
  embedding?: () => EmbeddingSetup;
  isEmbedding = false;
  readonly #listing: Listing;
  readonly #thread: Thread<Contents>;
  readonly #turn = new Mutex();
  readonly #life = new AbortController();
  /** The secret values that the thread knows of. */
  readonly #told = new Set<string>();
  #nextLookAt = 0;
  #savedAt = -Infinity;

  constructor(
    private readonly options: FolderOptions,
    private readonly shared: Shared,
  ) {
    const { parsers } = shared;
    const { folder, hidden, maxFiles } = options;
    this.#listing = new Listing(folder, hidden, maxFiles);
    const offers: Helpers = { parse: (sources) => parsers.documents(sources) };
    this.#thread = new Thread('index', { data: options, offers, onCrash: (why) => this.#end(why) });
    this.#thread.start();
    parsers.prepare();
  }

  /** Why it is of no more use, if it is not. */
  get ending(): unknown {
    return this.#life.signal.reason;
  }

  get isBusy(): boolean {
    return this.#turn.isLocked() || this.#thread.load > Number(this.isEmbedding);
  }

  /** Takes in every change that was made before the call, and masks these values from now on. */
  refresh(secrets: readonly string[] = []): Promise<void> {
    return this.#turn.runExclusive(async () => {
      try {
        await this.#update(secrets.filter((value) => !this.#told.has(value)));
      } catch (error) {
        const files = `over ${plural(this.options.maxFiles, 'file')}`;
        this.#end(error instanceof TooManyFiles ? this.#refusal(files) : error);
        throw this.ending;
      }
    });
  }

  /** Whether a file or folder, named from this one, is in the index. */
  covers(path: string): boolean {
    return this.#listing.covers(path);
  }

  async ask<Answer>(use: (contents: Remote<Contents>) => Promise<Answer>): Promise<Answer> {
    this.#life.signal.throwIfAborted();
    return this.#thread.call(use);
  }

  /** Does in the background what would otherwise delay the next search, or the next start. */
  async tend(): Promise<void> {
    if (performance.now() > this.#nextLookAt) await this.refresh();
    if (performance.now() - this.#savedAt > SAVE_EVERY_MS) await this.save();
    const setup = this.embedding?.();
    if (!setup) return;
    if (this.isEmbedding) return void (await this.ask((contents) => contents.vectorStatus(setup)));
    this.isEmbedding = true;
    await this.embed(setup, false).finally(() => {
      this.isEmbedding = false;
    });
  }

  async embed(setup: EmbeddingSetup, retry: boolean): Promise<void> {
    this.shared.onVectors(await this.ask((contents) => contents.embed(setup, retry)));
  }

  save(): Promise<void> {
    this.#savedAt = performance.now();
    return this.ask((contents) => contents.save());
  }

  async close(): Promise<void> {
    const closing = this.ask((contents) => contents.close()).catch(() => {});
    await Promise.race([closing, sleep(CLOSE_WAIT_MS, undefined, { ref: false })]);
    this.#end(new AgencyError('unavailable', 'The index was closed.'));
  }

  async #update(secrets: string[]): Promise<void> {
    this.#life.signal.throwIfAborted();
    const started = performance.now();
    const changes = await this.#listing.changes(this.#life.signal);
    this.#nextLookAt = started + REST_FACTOR * (performance.now() - started);
    if (changes.changed.length + changes.removed.length + secrets.length === 0) return;
    for (const value of secrets) this.#told.add(value);
    const setup = this.embedding?.();
    const fits = await this.ask((contents) => contents.update(changes, secrets, setup));
    if (!fits) throw this.#refusal('too many bytes');
  }

  #refusal(content: string): AgencyError {
    const cause = `${this.options.folder} is too large to index: it has ${content} that are not ignored.`;
    return new AgencyError('too_large', `${cause} Search a folder in it, or extend .gitignore.`);
  }

  #end(reason: unknown): void {
    this.#life.abort(reason);
    void this.#thread.stop();
    // A scan that is under way could still start a watch.
    void this.#turn.runExclusive(() => this.#listing.close());
  }
}
