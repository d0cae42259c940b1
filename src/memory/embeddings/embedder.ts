import type { Passage } from './passages.ts';

/** Its vectors are of length 1, or all zeros for a text of which the model knows no word. */
export interface Embedder {
  /** How many passages make one short step of work. */
  readonly batchSize: number;
  /** For the index: patient, and remembered if it is dear. */
  embed(passages: readonly Passage[]): Promise<Float32Array[]>;
  /** For someone who waits: it answers or fails within seconds. */
  embedQuery(text: string): Promise<Float32Array | undefined>;
  close(): Promise<void>;
}

/** The embedder is of no more use, and its vectors cannot be compared with the next one's. */
export class ModelChanged extends Error {}
