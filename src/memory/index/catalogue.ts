import type { SearchHit } from '../../protocol/index-methods.ts';
import type { LineHit, Lines } from '../matches.ts';
import { Corpus, type Meaning, type Ranked } from '../ranking/corpus.ts';
import type { Document } from '../ranking/document.ts';
import { type Scope, within } from '../scope.ts';
import { definitionsOf } from './definitions.ts';
import { blockAround, hitOf } from './hits.ts';
import { linesWith } from './literal.ts';
import { mayHold, sketchOf } from './sketch.ts';
import type { Source } from './sources.ts';

/** A name's definitions are ordered by their places among so many of the best blocks. */
const CANDIDATES = 20;

export interface Question {
  text: string;
  limit: number;
  scope: Scope;
  byWordsAlone?: boolean;
  /** Whose definitions are wanted, with dots between its parts. */
  name?: string;
}

export interface Answer {
  definitions: SearchHit[];
  /** The best blocks, other than the definitions. */
  ranked: SearchHit[];
}

export interface ParsedSource extends Source {
  /** In the cache. */
  key: string;
  document: Document;
}

type Entry = ParsedSource & { sketch: Uint8Array };

/**
 * Parsed files, and the searches of them. A file's text and its blocks are replaced together, so a
 * hit's lines are always those of its text.
 */
export class Catalogue {
  readonly #entries = new Map<string, Entry>();
  readonly #corpus = new Corpus();

  get files(): ParsedSource[] {
    return [...this.#entries.values()];
  }

  set({ path, text, key, document }: ParsedSource): void {
    this.#entries.set(path, { path, text, key, document, sketch: sketchOf(text) });
    this.#corpus.set(document);
  }

  delete(path: string): void {
    this.#entries.delete(path);
    this.#corpus.delete(path);
  }

  rank({ text, limit, scope, name }: Question, meaning?: Meaning): Answer {
    const most = name ? Math.max(limit, CANDIDATES) : limit;
    const best = this.#corpus.search({ text, limit: most, meaning, within: within(scope) });
    const definitions = name ? definitionsOf(name, this.#mayDefine(name, scope), best) : [];
    const defining = new Set(definitions.map(({ block }) => block));
    const others = best.filter(({ block }) => !defining.has(block));
    const hitsOf = (blocks: Ranked[]) =>
      blocks
        .slice(0, limit)
        .map(({ path, block, score }) => hitOf(this.#entries.get(path) as Entry, block, score));
    return { definitions: hitsOf(definitions), ranked: hitsOf(others) };
  }

  lines(text: string, scope: Scope): Omit<Lines, 'large'> {
    const sources = this.#within(scope);
    return { hits: linesWith(text, sources), files: sources.length };
  }

  /** The blocks that hold these lines, once each. */
  blocksAround(lines: readonly Pick<LineHit, 'path' | 'line'>[], limit: number): SearchHit[] {
    const hits = new Map<object, SearchHit>();
    for (const { path, line } of lines) {
      if (hits.size === limit) break;
      const entry = this.#entries.get(path);
      const block = entry && blockAround(entry.document.outline.blocks, line);
      if (block && !hits.has(block)) hits.set(block, hitOf(entry, block, 0));
    }
    return [...hits.values()];
  }

  tally() {
    const languages: Record<string, number> = {};
    const tally = { files: this.#entries.size, lines: 0, blocks: 0, languages };
    for (const { document } of this.#entries.values()) {
      const { language, blocks } = document.outline;
      languages[language] = (languages[language] ?? 0) + 1;
      tally.lines += blocks.findLast(({ depth }) => depth === 0)?.end ?? 0;
      tally.blocks += blocks.length;
    }
    return tally;
  }

  #within(scope: Scope): Entry[] {
    const isWithin = within(scope);
    return [...this.#entries.values()].filter(({ path }) => isWithin(path));
  }

  #mayDefine(name: string, scope: Scope): Document[] {
    const isCandidate = mayHold(name.slice(name.lastIndexOf('.') + 1));
    return this.#within(scope)
      .filter(({ sketch }) => isCandidate(sketch))
      .map(({ document }) => document);
  }
}
