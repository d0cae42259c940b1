import type { Block } from '../blocks/outline.ts';
import { type Document, ownNameOf } from './document.ts';
import { blockOf, countOf, FIELD, forEachRun, placeOf } from './postings.ts';
import { questionOf } from './question.ts';
import { weightOfRoles } from './roles.ts';
import { type Term, wholeTermOf } from './terms.ts';
import { W } from './weights.ts';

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

const rarity = (count: number, total: number) =>
  Math.log(1 + (total - count + 0.5) / (count + 0.5));
const sum = (values: Uint32Array) => values.reduce((a, b) => a + b, 0);

/** The files of one project, ranked in memory. A change costs only as much as its file. */
export class Corpus {
  readonly #documents = new Map<string, Document & { length: number }>();
  readonly #filesWith = new Map<Term, number>();
  readonly #blocksWith = new Map<Term, number>();
  #blocks = 0;
  #length = 0;

  set(document: Document): void {
    this.delete(document.path);
    this.#documents.set(document.path, { ...document, length: sum(document.lengths) });
    this.#count(document, 1);
  }

  delete(path: string): void {
    const document = this.#documents.get(path);
    if (document) this.#count(document, -1);
    this.#documents.delete(path);
  }

  #count({ postings, lengths }: Document, sign: number): void {
    this.#blocks += sign * lengths.length;
    this.#length += sign * sum(lengths);
    const add = (counts: Map<Term, number>, term: Term, more: number) => {
      const count = (counts.get(term) ?? 0) + sign * more;
      if (count > 0) counts.set(term, count);
      else counts.delete(term);
    };
    forEachRun(postings, (term, entries) => {
      add(this.#filesWith, term, 1);
      add(this.#blocksWith, term, entries);
    });
  }

  search({ text, limit, within = () => true, meaning }: Query): Ranked[] {
    const question = questionOf(text);
    const files = this.#documents.size;
    const concepts = question.concepts.flatMap(({ weight, forms: all }) => {
      const forms = [...all].filter(([term]) => this.#filesWith.has(term));
      if (forms.length === 0) return [];
      const most = (counts: Map<Term, number>) =>
        Math.max(...forms.map(([term, fit]) => (counts.get(term) ?? 0) * fit));
      const idf =
        W.idfMix * rarity(most(this.#filesWith), files) +
        (1 - W.idfMix) * rarity(most(this.#blocksWith), this.#blocks);
      return [{ forms, weight: weight * idf }];
    });
    const meanBlock = this.#length / this.#blocks;
    const meanFile = this.#length / files;

    const counts = new Map<number, number>();
    let bestBlock = 1e-9;
    let bestFile = 1e-9;
    const matches = [...this.#documents.values()]
      .filter(({ path }) => within(path))
      .map((document) => {
        const { postings, lengths } = document;
        const blocks = new Float32Array(lengths.length);
        let file = 0;
        for (const { forms, weight } of concepts) {
          let inFile = 0;
          let inPath = 0;
          for (const [term, fit] of forms) {
            for (let at = placeOf(postings, term); postings[at + 1] === term; at += 2) {
              const entry = postings[at] as number;
              const block = blockOf(entry);
              if (block === lengths.length) {
                inPath = Math.max(
                  inPath,
                  fit *
                    (entry & (FIELD.name | FIELD.wholeName)
                      ? W.fileName
                      : entry & FIELD.holder
                        ? W.fileFolder
                        : W.fileSummary),
                );
                continue;
              }
              const fields =
                (entry & FIELD.name ? W.name : 0) +
                (entry & FIELD.wholeName ? W.wholeName : 0) +
                (entry & FIELD.summary ? W.summary : 0) +
                (entry & FIELD.signature ? W.signature : 0);
              const count =
                countOf(entry) / (1 - W.b + (W.b * (lengths[block] as number)) / meanBlock) +
                fields +
                (entry & FIELD.holder ? W.holder : 0);
              counts.set(block, (counts.get(block) ?? 0) + fit * count);
              inFile += fit * (countOf(entry) + W.fileDefs * fields);
            }
          }
          if (inFile + inPath === 0 && counts.size === 0) continue;
          for (const [block, count] of counts)
            blocks[block] = (blocks[block] as number) + (weight * count) / (count + W.k);
          counts.clear();
          inFile /= 1 - W.fb + (W.fb * document.length) / meanFile;
          file += weight * (inFile / (inFile + W.fk) + inPath);
        }
        const prior = weightOfRoles(document.roles, question.roles);
        for (const score of blocks) bestBlock = Math.max(bestBlock, score * prior);
        bestFile = Math.max(bestFile, file * prior);
        return {
          document,
          blocks,
          file,
          prior,
          named: 0,
          defined: new Map<number, number>(),
          cosines: meaning?.(document.path),
        };
      });

    const total = question.concepts.length;
    for (const [mention, weight] of question.mentions) {
      const segments = mention.split(/[./\\#]|::|->/);
      const name = segments.at(-1) as string;
      const term = wholeTermOf(name);
      const found = [];
      if (this.#filesWith.has(term))
        for (const match of matches) {
          const { postings, outline, path } = match.document;
          for (let at = placeOf(postings, term); postings[at + 1] === term; at += 2) {
            const entry = postings[at] as number;
            const block = outline.blocks[blockOf(entry)];
            if (!(entry & FIELD.wholeName) || !block) continue;
            const holder = segments.at(-2);
            const fit =
              (ownNameOf(block) === name ? 1 : 0.3) *
              (!holder || `${path}.${block.name}`.split(/[./]/).includes(holder) ? 1 : 0.3);
            found.push({ match, block: blockOf(entry), fit });
          }
        }
      const share =
        Math.max(
          1,
          found.reduce((all, { fit }) => all + fit, 0),
        ) ** 0.5;
      for (const { match, block, fit } of found)
        match.defined.set(block, (weight * fit) / share / Math.sqrt(total));
      if (segments.length > 1) {
        const tail = `/${segments.join('/')}/`;
        for (const match of matches) {
          const path = `/${match.document.path.replaceAll('.', '/')}/`;
          if (tail.endsWith(path) || path.includes(tail)) match.named = 1 / Math.sqrt(total);
        }
      }
    }

    let bestCosine = 1e-9;
    for (const { cosines = [] } of matches)
      for (let at = 0; at < cosines.length; at++)
        bestCosine = Math.max(bestCosine, cosines[at] as number);

    const hits: Ranked[] = [];
    for (const { document, blocks, file, prior, named, defined, cosines } of matches) {
      if (file === 0 && !cosines) continue;
      const own = document.outline.blocks.map((block, at) => ({
        path: document.path,
        block,
        score:
          prior *
          ((blocks[at] as number) / bestBlock +
            (W.file * file) / bestFile +
            W.mention * named +
            W.definition * (defined.get(at) ?? 0) +
            (W.meaning * (cosines?.[at] ?? 0)) / bestCosine),
      }));
      own.sort((a, b) => b.score - a.score);
      hits.push(
        ...own.slice(0, limit).map((hit, at) => ({ ...hit, score: hit.score * W.repeat ** at })),
      );
    }
    return hits.sort((a, b) => b.score - a.score).slice(0, limit);
  }
}
