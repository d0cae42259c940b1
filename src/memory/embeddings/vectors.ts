import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
import type { EmbeddingsConfig, VectorStatus } from '../../protocol/embeddings-config.ts';
import type { Outline } from '../blocks/outline.ts';
import type { Meaning } from '../ranking/corpus.ts';
import { quantised } from './arithmetic.ts';
import type { Embedder } from './embedder.ts';
import { Matrix } from './matrix.ts';
import { Model, type ModelOptions } from './model.ts';
import { passagesOf } from './passages.ts';

/** So that few batches are part empty. */
const BATCHES_IN_A_STEP = 4;
/** A search waits this long for the vectors of a few changed files. */
const BRIEFLY = { files: 50, ms: 30 };
/** So many blocks take a model on this machine about a second. */
const SOON = { blocks: 10_000, ms: 1500 };
/** With more than this share of files still waiting, the others would win unfairly. */
const MOST_WAITING = 0.1;

interface Source {
  text: string;
  outline: Outline;
}

/**
 * The vectors of one folder's blocks. `set` and `delete` only take note, and `fill` does the work.
 * Nothing here throws: without a model `meaning` gives nothing, and `status` says why.
 */
export class Vectors {
  readonly #model: Model | undefined;
  readonly #sources = new Map<string, Source>();
  readonly #matrices = new Map<string, Matrix>();
  readonly #waiting = new Map<string, Source>();
  #filling: Promise<void> | undefined;

  constructor(config: EmbeddingsConfig, options: ModelOptions) {
    this.#model = config === 'off' ? undefined : new Model(config, options, () => this.#forget());
  }

  /** The text may go to an endpoint, so its secrets must be masked. */
  set(path: string, text: string, outline: Outline): void {
    this.delete(path);
    if (!this.#model) return;
    const source = { text, outline };
    this.#sources.set(path, source);
    this.#waiting.set(path, source);
  }

  delete(path: string): void {
    this.#sources.delete(path);
    this.#matrices.delete(path);
    this.#waiting.delete(path);
  }

  /** Embeds in slices until no file waits, or until a fault. `retry` ends the pause after one. */
  fill({ retry = false } = {}): Promise<void> {
    const model = this.#model;
    if (retry) model?.resume();
    if (!model || model.isPaused || this.#waiting.size === 0) return Promise.resolve();
    this.#filling ??= this.#drain(model);
    return this.#filling;
  }

  /** Whether embedding needs no network. */
  get areLocal(): boolean {
    return this.#model?.isOnDisk() === true;
  }

  /** It waits for vectors that are soon made, so that a search gives the same as the next. */
  async meaning(query: string): Promise<Meaning | undefined> {
    const [filling, waiting] = [this.fill(), this.#waiting];
    if (this.#areSoonMade()) await atMost(SOON.ms, filling);
    if (!this.#model?.isOpen) return undefined;
    if (waiting.size > 0 && waiting.size <= BRIEFLY.files) await atMost(BRIEFLY.ms, filling);
    if (waiting.size > MOST_WAITING * this.#sources.size) return undefined;
    const vector = await this.#model.use((embedder) => embedder.embedQuery(query));
    return vector?.some(Boolean) ? (path) => this.#matrices.get(path)?.cosines(vector) : undefined;
  }

  status(): VectorStatus {
    const { name: model, download, fault } = this.#model ?? {};
    const counts = { files: this.#matrices.size, files_waiting: this.#waiting.size };
    return { state: this.#state(), model, ...counts, download, fault };
  }

  async close(): Promise<void> {
    await this.#model?.close();
    await this.#filling;
  }

  #areSoonMade(): boolean {
    let blocks = 0;
    for (const { outline } of this.#waiting.values()) blocks += outline.blocks.length;
    return blocks > 0 && blocks <= SOON.blocks && this.areLocal;
  }

  #forget(): void {
    for (const [path, { text, outline }] of [...this.#sources]) this.set(path, text, outline);
  }

  #state(): VectorStatus['state'] {
    if (!this.#model) return 'off';
    if (this.#model.download) return 'downloading';
    if (this.#model.fault) return 'failed';
    if (this.#waiting.size === 0) return 'ready';
    return this.#model.isOpen ? 'embedding' : 'loading';
  }

  async #drain(model: Model): Promise<void> {
    while (this.#waiting.size > 0 && !model.isPaused) {
      await model.use((embedder) => this.#step(embedder, model));
    }
    this.#filling = undefined;
  }

  async #step(embedder: Embedder, model: Model): Promise<void> {
    const { batchSize } = embedder;
    const files = [];
    let count = 0;
    for (const [path, source] of this.#waiting) {
      const passages = passagesOf(path, source.text, source.outline);
      files.push({ path, source, passages, first: count });
      count += passages.length;
      if (count >= BATCHES_IN_A_STEP * batchSize) break;
    }

    const all = files.flatMap(({ passages }) => passages);
    const rows: Int8Array[] = [];
    while (rows.length < count) {
      await setImmediate();
      if (model.isPaused) return;
      const vectors = await embedder.embed(all.slice(rows.length, rows.length + batchSize));
      rows.push(...vectors.map(quantised));
    }

    for (const { path, source, passages, first } of files) {
      // It may have changed meanwhile.
      if (this.#waiting.get(path) !== source) continue;
      this.#waiting.delete(path);
      this.#matrices.set(path, new Matrix(rows.slice(first, first + passages.length)));
    }
  }
}

function atMost(ms: number, work: Promise<unknown>): Promise<unknown> {
  return Promise.race([work, sleep(ms, undefined, { ref: false })]);
}
