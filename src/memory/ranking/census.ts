import type { Document } from './document.ts';
import { forEachRun } from './postings.ts';
import type { Concept } from './question.ts';
import type { Term } from './terms.ts';

/** More than so many cost time and change nothing. */
const MOST_CONCEPTS = 60;

/** What is usual in a project: how common each term is, and how long files and blocks are. */
export class Census {
  readonly #blocksWith = new Map<Term, number>();
  #files = 0;
  #blocks = 0;
  #length = 0;

  /** Counts a file in, or out. */
  count({ postings, lengths, length }: Document, sign: 1 | -1): void {
    this.#files += sign;
    // The file's path counts as a block.
    this.#blocks += sign * (lengths.length + 1);
    this.#length += sign * length;
    forEachRun(postings, (term, entries) => {
      const count = (this.#blocksWith.get(term) ?? 0) + sign * entries;
      if (count > 0) this.#blocksWith.set(term, count);
      else this.#blocksWith.delete(term);
    });
  }

  get meanFile(): number {
    return this.#length / this.#files || 1;
  }

  get meanBlock(): number {
    return this.#length / this.#blocks || 1;
  }

  knows(term: Term): boolean {
    return this.#blocksWith.has(term);
  }

  /** The weightiest concepts that the project knows, where a rare one weighs more. */
  weigh(concepts: readonly Concept[]): Concept[] {
    const weighed = concepts.flatMap((concept) => {
      const forms = concept.forms.filter(({ term }) => this.knows(term));
      if (forms.length === 0) return [];
      const counts = forms.map(({ term, fit }) => fit * (this.#blocksWith.get(term) ?? 0));
      const rarity = Math.log((this.#blocks + 1) / (Math.max(...counts) + 0.5));
      // The root, since many words are rare in code only because they belong to prose.
      return [{ forms, weight: concept.weight * Math.sqrt(rarity) }];
    });
    return weighed.sort((a, b) => b.weight - a.weight).slice(0, MOST_CONCEPTS);
  }
}
