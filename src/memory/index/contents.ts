import { deserialize } from 'node:v8';
import type { SearchHit } from '../../protocol/index-methods.ts';
import { shareEventLoop } from '../../store/slices.ts';
import type { Changes } from '../../workspace/snapshots/listing.ts';
import type { LineHit, Lines } from '../matches.ts';
import { Corpus } from '../ranking/corpus.ts';
import type { Document } from '../ranking/document.ts';
import { type Scope, within } from '../scope.ts';
import { keyOf, loadCache, type Parsed, saveCache } from './cache.ts';
import { blockAround, hitOf } from './hits.ts';
import { linesWith } from './literal.ts';
import { type Parse, parseAll } from './parsing.ts';
import { type Source, Sources } from './sources.ts';

export interface ContentsOptions {
  folder: string;
  salt: string;
  cacheFile?: string;
}

/** What the server's other threads do for this one. */
export interface Helpers {
  parse: Parse;
}

interface Entry extends Source {
  key: string;
  bytes: Uint8Array;
  document: Document;
}

/**
 * What an index holds of its folder. It lives in a thread of its own. A file's text and its blocks
 * are replaced together, so a hit's lines are always those of its text.
 */
export class Contents {
  readonly #entries = new Map<string, Entry>();
  readonly #corpus = new Corpus();
  readonly #sources: Sources;
  #waiting = 0;
  #unsaved = false;

  constructor(
    private readonly options: ContentsOptions,
    private readonly helpers: () => Helpers,
  ) {
    this.#sources = new Sources(options.folder, options.salt);
  }

  /** Calls must take turns. Returns false, and is of no more use, if the folder holds too much. */
  async update(changes: Changes, secrets: string[]): Promise<boolean> {
    const news = await this.#sources.read(changes, secrets);
    if (!news) return false;

    const { cacheFile } = this.options;
    const isFirst = this.#entries.size === 0 && news.size > 0;
    const cached: Parsed = isFirst && cacheFile ? loadCache(cacheFile) : new Map();
    const unparsed: (Source & { key: string })[] = [];
    this.#waiting = news.size;
    for (const [path, text] of news) {
      await shareEventLoop();
      if (text === undefined) {
        this.#remove(path);
        continue;
      }
      const source = { path, text, key: keyOf({ path, text }) };
      const bytes = cached.get(source.key);
      if (bytes) this.#add(source, bytes);
      else unparsed.push(source);
    }
    await parseAll(unparsed, this.helpers().parse, (source, bytes) => this.#add(source, bytes));
    this.#unsaved ||= unparsed.length > 0 || cached.size !== news.size;
    return true;
  }

  rank(query: string, limit: number, scope: Scope): SearchHit[] {
    return this.#corpus
      .search({ text: query, limit, within: within(scope) })
      .map(({ path, block, score }) => hitOf(this.#entries.get(path) as Entry, block, score));
  }

  lines(text: string, scope: Scope): Lines {
    const isWithin = within(scope);
    const sources = [...this.#entries.values()].filter(({ path }) => isWithin(path));
    sources.sort((a, b) => (a.path < b.path ? -1 : 1));
    const large = [...this.#sources.large].filter(isWithin);
    return { hits: linesWith(text, sources), files: sources.length, large };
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

  holdings() {
    const outlines = [...this.#entries.values()].map(({ document }) => document.outline);
    const languages: Record<string, number> = {};
    for (const { language } of outlines) languages[language] = (languages[language] ?? 0) + 1;
    return {
      files: outlines.length,
      files_waiting: this.#waiting,
      lines: outlines.reduce((sum, { blocks }) => sum + lastLineOf(blocks), 0),
      blocks: outlines.reduce((sum, { blocks }) => sum + blocks.length, 0),
      languages,
      too_large: [...this.#sources.large].sort(),
    };
  }

  save(): void {
    const { cacheFile } = this.options;
    if (!cacheFile || !this.#unsaved || this.#waiting > 0) return;
    this.#unsaved = false;
    saveCache(
      cacheFile,
      new Map([...this.#entries.values()].map(({ key, bytes }) => [key, bytes])),
    );
  }

  #add(source: Source & { key: string }, bytes: Uint8Array): void {
    const document: Document = deserialize(bytes);
    this.#entries.set(source.path, { ...source, bytes, document });
    this.#corpus.set(document);
    this.#waiting--;
  }

  #remove(path: string): void {
    this.#entries.delete(path);
    this.#corpus.delete(path);
    this.#waiting--;
  }
}

function lastLineOf(blocks: Document['outline']['blocks']): number {
  return blocks.findLast(({ depth }) => depth === 0)?.end ?? 0;
}
