import { Census } from './census.ts';
import type { Document } from './document.ts';
import { bestOf, type Evidence, type Ranked } from './fusion.ts';
import { referentsOf } from './mentions.ts';
import { questionOf } from './question.ts';
import { weightOfRoles } from './roles.ts';
import { weightsOfVersions } from './versions.ts';
import { matchWords } from './words.ts';

export type { Ranked };

/** How near in meaning each block of a file is to the query, as a cosine, if it has vectors. */
export type Meaning = (path: string) => ArrayLike<number> | undefined;

export interface Query {
  text: string;
  limit: number;
  /** Which paths may be returned. */
  within?(path: string): boolean;
  meaning?: Meaning;
}

/** The files of one project, ranked in memory. A change costs only as much as its file. */
export class Corpus {
  readonly #documents = new Map<string, Document>();
  readonly #census = new Census();

  set(document: Document): void {
    this.delete(document.path);
    this.#documents.set(document.path, document);
    this.#census.count(document, 1);
  }

  delete(path: string): void {
    const document = this.#documents.get(path);
    if (document) this.#census.count(document, -1);
    this.#documents.delete(path);
  }

  search({ text, limit, within = () => true, meaning }: Query): Ranked[] {
    const census = this.#census;
    const question = questionOf(text);
    const concepts = census.weigh(question.concepts);
    const documents = [...this.#documents.values()].filter(({ path }) => within(path));

    const versions = weightsOfVersions(
      documents.map(({ path }) => path),
      text,
    );
    const evidence = new Map<Document, Evidence>();
    for (const document of documents) {
      evidence.set(document, {
        document,
        prior: weightOfRoles(document.roles, question.roles) * (versions.get(document.path) ?? 1),
        words: matchWords(document, concepts, census),
        cosines: meaning?.(document.path) ?? [],
        referents: [],
      });
    }
    for (const referent of referentsOf(question.mentions, documents, census)) {
      evidence.get(referent.document)?.referents.push(referent);
    }
    return bestOf([...evidence.values()], question, limit);
  }
}
