import { addTo, inverseLength, normalised } from './arithmetic.ts';
import type { Embedder } from './embedder.ts';
import { type Passage, queryPassage } from './passages.ts';
import { TokenTable } from './token-table.ts';

/** Splits `parseHTTPHeader` and `parse_http_header` alike, since models learn from prose. */
const WORD = /\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{M}]+|[\p{Lo}\p{Lm}\p{M}]+/gu;
/** Of each label, beside the body's 1. */
const LABEL_WEIGHT = 0.5;

/** Sums the vectors of a text's tokens. No network runs, so a block takes microseconds. */
export class StaticEmbedder implements Embedder {
  readonly batchSize = 32;
  readonly #table: TokenTable;
  readonly #part: Float32Array;

  constructor(folder: string) {
    this.#table = new TokenTable(folder);
    this.#part = new Float32Array(this.#table.dimensions);
  }

  async embed(passages: readonly Passage[]): Promise<Float32Array[]> {
    return passages.map(({ labels, body }) => {
      const sum = new Float32Array(this.#table.dimensions);
      this.#add(sum, body, 1);
      for (const label of labels) this.#add(sum, label, LABEL_WEIGHT);
      return normalised(sum);
    });
  }

  async embedQuery(text: string): Promise<Float32Array | undefined> {
    // A word that is only spelled out, a letter or two at a time, would be near to anything.
    const isSpelled = (word: string) =>
      /^[a-z]{5,}$/i.test(word) && this.#table.vectorsOf(word).length * 2 >= word.length;
    const known = text.replace(WORD, (word) => (isSpelled(word) ? ' ' : word));
    return (await this.embed([queryPassage(known)]))[0];
  }

  async close(): Promise<void> {
    this.#table.close();
  }

  #add(sum: Float32Array, text: string, weight: number): void {
    const counts = new Map<string, number>();
    for (const word of text.match(WORD) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
    const part = this.#part.fill(0);
    for (const [word, count] of counts) {
      // Code repeats its names far more than their meaning warrants.
      for (const vector of this.#table.vectorsOf(word)) addTo(part, vector, Math.sqrt(count));
    }
    addTo(sum, part, weight * inverseLength(part));
  }
}
