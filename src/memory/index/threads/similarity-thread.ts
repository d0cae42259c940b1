import { Vectors } from '../../embeddings/vectors.ts';
import { type EmbeddingSetup, serves } from '../embedding-setup.ts';
import { serve } from './thread.ts';

let last: { setup: EmbeddingSetup; vectors: Vectors } | undefined;

const functions = {
  similarity(text: string, others: readonly string[], setup: EmbeddingSetup) {
    const status = last?.vectors.status();
    // A search may since have fetched the model that was missing.
    if (!last || !status || status.fault || !serves(last.setup, setup, status)) {
      void last?.vectors.close();
      const env = { ...setup.env, HF_HUB_OFFLINE: '1' };
      last = { setup, vectors: new Vectors(setup.config, { ...setup, env }) };
    }
    return last.vectors.similarity(text, others);
  },
};
export type SimilarityFunctions = typeof functions;

serve(functions);
