import { isDeepStrictEqual } from 'node:util';
import type { VectorStatus } from '../../protocol/embeddings-config.ts';
import { Vectors } from '../embeddings/vectors.ts';
import { type EmbeddingSetup, usesEndpoint } from './embedding-setup.ts';

/** The vectors by the model that the last caller asked for. */
export class CurrentVectors {
  vectors?: Vectors;
  #setup?: EmbeddingSetup;

  /** `stock` gives new vectors their files. */
  constructor(private readonly stock: (vectors: Vectors) => void) {}

  by(setup: EmbeddingSetup): Vectors {
    if (this.vectors && this.#serves(setup)) return this.vectors;
    void this.close();
    [this.#setup, this.vectors] = [setup, new Vectors(setup.config, setup)];
    this.stock(this.vectors);
    return this.vectors;
  }

  /** Ends when every block has its vector, by whichever model is then current, or at a fault. */
  async fill(setup: EmbeddingSetup, retry: boolean): Promise<VectorStatus> {
    const vectors = this.by(setup);
    await vectors.fill({ retry });
    return this.#setup && vectors !== this.vectors
      ? this.fill(this.#setup, false)
      : vectors.status();
  }

  async close(): Promise<void> {
    const { vectors } = this;
    this.#setup = this.vectors = undefined;
    await vectors?.close();
  }

  /** A local model that works is everyone's. An endpoint is asked with each caller's own key. */
  #serves(setup: EmbeddingSetup): boolean {
    if (!isDeepStrictEqual(this.#setup?.config, setup.config)) return false;
    if (isDeepStrictEqual(this.#setup?.env, setup.env)) return true;
    return !usesEndpoint(setup) && this.vectors?.status().state !== 'failed';
  }
}
