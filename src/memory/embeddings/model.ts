import { backoffMs } from '../../models/backoff.ts';
import type { EmbeddingModel, VectorStatus } from '../../protocol/embeddings-config.ts';
import type { Environment } from '../../protocol/environment.ts';
import { messageOf } from '../../protocol/errors.ts';
import { type Embedder, ModelChanged } from './embedder.ts';
import { DEFAULT_MODEL, isOnDisk, openEmbedder } from './open-embedder.ts';

/** Turns the seconds of a backoff into minutes: nobody waits for vectors, and a try may be dear. */
const PAUSE_FACTOR = 60;

export interface ModelOptions {
  /** For downloads, and an endpoint's vectors. Any number of threads may share it. */
  directory: string;
  env: Environment;
  now?(): number;
}

/** An embedder that opens on first use, and is left alone for a while after a fault. */
export class Model {
  readonly name: string;
  download: VectorStatus['download'];
  fault: string | undefined;
  isOpen = false;
  readonly isOnDisk: () => boolean;
  readonly #open: () => Promise<Embedder>;
  readonly #now: () => number;
  readonly #closing = new AbortController();
  #embedder: Promise<Embedder> | undefined;
  #failures = 0;
  #pausedUntil = 0;

  constructor(
    config: EmbeddingModel,
    { directory, env, now = Date.now }: ModelOptions,
    private readonly onChange: () => void,
  ) {
    this.name = config.folder ?? config.model ?? DEFAULT_MODEL.name;
    this.#now = now;
    this.isOnDisk = () => isOnDisk(config, directory);
    const onDownload = (bytes: number, total?: number) => {
      this.download = { bytes, total };
    };
    const { signal } = this.#closing;
    this.#open = () => openEmbedder(config, directory, { env, signal, onDownload });
  }

  get isPaused(): boolean {
    return this.#closing.signal.aborted || this.#now() < this.#pausedUntil;
  }

  resume(): void {
    [this.#pausedUntil, this.fault] = [0, undefined];
  }

  /** Gives nothing if the work fails, or during the pause after that. */
  async use<Result>(work: (embedder: Embedder) => Promise<Result>): Promise<Result | undefined> {
    if (this.isPaused) return undefined;
    try {
      this.#embedder ??= this.#open().finally(() => {
        this.download = undefined;
      });
      const embedder = await this.#embedder;
      this.isOpen = true;
      const result = await work(embedder);
      if (!this.isPaused) [this.#failures, this.fault] = [0, undefined];
      return result;
    } catch (error) {
      if (error instanceof ModelChanged) this.onChange();
      if (error instanceof ModelChanged || !this.isOpen) void this.#release();
      // Calls that fail together count once.
      if (!this.isPaused) this.#failures++;
      this.#pausedUntil = this.#now() + PAUSE_FACTOR * backoffMs(this.#failures);
      this.fault = messageOf(error);
      return undefined;
    }
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#release();
  }

  async #release(): Promise<void> {
    const embedder = this.#embedder;
    [this.#embedder, this.isOpen] = [undefined, false];
    await embedder?.then((each) => each.close()).catch(() => {});
  }
}
