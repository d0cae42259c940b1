import { CurrentVectors } from '../current-vectors.ts';
import { type EmbeddingSetup, usesEndpoint } from '../embedding-setup.ts';
import { serve } from './thread.ts';

const current = new CurrentVectors();

const functions = {
  similarity(text: string, others: readonly string[], setup: EmbeddingSetup) {
    // A search may since have fetched the model that was missing.
    if (!usesEndpoint(setup) && current.vectors?.status().fault) void current.close();
    const offline = { ...setup, env: { ...setup.env, HF_HUB_OFFLINE: '1' } };
    return current.by(offline).similarity(text, others);
  },
};
export type SimilarityFunctions = typeof functions;

serve(functions);
