import type { Block } from '../blocks/outline.ts';
import type { Document } from './document.ts';

/** How near in meaning each block of a file is to the query, as a cosine, if it has vectors. */
export type Meaning = (path: string) => ArrayLike<number> | undefined;

export interface Query {
  text: string;
  limit: number;
  /** Which paths may be returned. */
  within?(path: string): boolean;
  meaning?: Meaning;
}

export interface Ranked {
  path: string;
  block: Block;
  score: number;
}

/** The files of one project, ranked in memory. A change costs only as much as its file. */
export class Corpus {
  readonly #documents = new Map<string, Document>();

  set(document: Document): void {
    this.#documents.set(document.path, document);
  }

  delete(path: string): void {
    this.#documents.delete(path);
  }

  search({ text, limit, within = () => true }: Query): Ranked[] {
    const wanted: string[] = text.toLowerCase().match(/\w+/g) ?? [];
    return [...this.#documents.values()]
      .filter(({ path }) => within(path))
      .flatMap(({ path, outline, words }) =>
        outline.blocks.map((block, index) => {
          const score = wanted.filter((word) => words[index]?.includes(word)).length;
          return { path, block, score };
        }),
      )
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, limit);
  }
}
