import { backoffMs } from '../../models/backoff.ts';
import type { EmbeddingModel, VectorStatus } from '../../protocol/embeddings-config.ts';
import type { Environment } from '../../protocol/environment.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Embedder } from './embedder.ts';
import { DEFAULT_MODEL, openEmbedder } from './open-embedder.ts';

/** Turns the seconds of a backoff into minutes: nobody waits for vectors, and a try may be dear. */
const PAUSE_FACTOR = 60;

export interface ModelOptions {
  /** For downloads, and an endpoint's vectors. Any number of threads may share it. */
  directory: string;
  /** The server's variables. */
  env: Environment;
  now?(): number;
}

/** An embedder that opens on first use, and is left alone for a while after a fault. */
export class Model {
  readonly name: string;
  download: VectorStatus['download'];
  fault: string | undefined;
  isOpen = false;
  readonly #open: () => Promise<Embedder>;
  readonly #now: () => number;
  readonly #closing = new AbortController();
  #embedder: Promise<Embedder> | undefined;
  #failures = 0;
  #pausedUntil = 0;

  constructor(config: EmbeddingModel, { directory, env, now = Date.now }: ModelOptions) {
    this.name = config.folder ?? config.model ?? DEFAULT_MODEL.name;
    this.#now = now;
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
      if (!this.isOpen) this.#embedder = undefined;
      // Calls that fail together count once.
      if (!this.isPaused) this.#failures++;
      this.#pausedUntil = this.#now() + PAUSE_FACTOR * backoffMs(this.#failures);
      this.fault = messageOf(error);
      return undefined;
    }
  }

  async close(): Promise<void> {
    if (this.#closing.signal.aborted) return;
    this.#closing.abort();
    await (await this.#embedder?.catch(() => undefined))?.close();
  }
}
