import type { VectorStatus } from '../../protocol/embeddings-config.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import { shareEventLoop } from '../../store/slices.ts';
import type { Changes } from '../../workspace/snapshots/listing.ts';
import type { LineHit, Lines } from '../matches.ts';
import { Corpus } from '../ranking/corpus.ts';
import type { Document } from '../ranking/document.ts';
import { type Scope, within } from '../scope.ts';
import { keyOf, loadCache, type Parsed, saveCache } from './cache.ts';
import { CurrentVectors } from './current-vectors.ts';
import { type EmbeddingSetup, usesEndpoint } from './embedding-setup.ts';
import { blockAround, hitOf } from './hits.ts';
import { linesWith } from './literal.ts';
import { pack, unpack } from './packing.ts';
import { type Parse, parseAll } from './parsing.ts';
import { type Source, Sources, type SourcesOptions } from './sources.ts';
import { tallyOf } from './tally.ts';
import { sketchOf } from './trigrams.ts';

export interface ContentsOptions extends SourcesOptions {
  cacheFile?: string;
  /** A worktree shares its project's cache, and keeps its own edits and its end out of it. */
  isCopy?: boolean;
}

/** What the server's other threads do for this one. */
export interface Helpers {
  parse: Parse;
}

export interface Question {
  text: string;
  limit: number;
  scope: Scope;
  byWordsAlone?: boolean;
}

interface Entry extends Source {
  key: string;
  document: Document;
  sketch: Uint8Array;
}

/**
 * What an index holds of its folder. It lives in a thread of its own. A file's text and its blocks
 * are replaced together, so a hit's lines are always those of its text.
 */
export class Contents {
  readonly #entries = new Map<string, Entry>();
  readonly #corpus = new Corpus();
  readonly #sources: Sources;
  readonly #current = new CurrentVectors((vectors) => {
    for (const { path, text, document } of this.#entries.values())
      vectors.set(path, text, document.outline);
  });
  #waiting = 0;
  #unsaved = false;

  constructor(
    private readonly options: ContentsOptions,
    private readonly helpers: () => Helpers,
  ) {
    this.#sources = new Sources(options);
  }

  /** Calls must take turns. Returns false, and is of no more use, if the folder holds too much. */
  async update(changes: Changes, secrets: string[]): Promise<boolean> {
    const news = await this.#sources.read(changes, secrets);
    if (!news) return false;

    const { cacheFile, isCopy } = this.options;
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
    const differs = unparsed.length > 0 || cached.size !== news.size;
    this.#unsaved ||= differs && (isFirst || !isCopy);
    return true;
  }

  async rank(
    { text, limit, scope, byWordsAlone }: Question,
    setup: EmbeddingSetup,
  ): Promise<SearchHit[]> {
    const query = !byWordsAlone && (usesEndpoint(setup) ? this.#sources.fitToSend(text) : text);
    const meaning = query ? await this.#current.by(setup).meaning(query) : undefined;
    return this.#corpus
      .search({ text, limit, meaning, within: within(scope) })
      .map(({ path, block, score }) => hitOf(this.#entries.get(path) as Entry, block, score));
  }

  lines(text: string, scope: Scope): Lines {
    const isWithin = within(scope);
    const sources = [...this.#entries.values()].filter(({ path }) => isWithin(path));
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

  embed(setup: EmbeddingSetup, retry: boolean): Promise<VectorStatus> {
    return this.#current.fill(setup, retry);
  }

  /** Also ends the work by another model. */
  vectorStatus(setup: EmbeddingSetup): VectorStatus {
    return this.#current.by(setup).status();
  }

  holdings(setup: EmbeddingSetup) {
    return {
      ...tallyOf([...this.#entries.values()].map(({ document }) => document.outline)),
      files_waiting: this.#waiting,
      too_large: [...this.#sources.large].sort(),
      vectors: this.vectorStatus(setup),
    };
  }

  save(): void {
    const { cacheFile } = this.options;
    if (!cacheFile || !this.#unsaved || this.#waiting > 0) return;
    this.#unsaved = false;
    saveCache(
      cacheFile,
      new Map([...this.#entries.values()].map(({ key, document }) => [key, pack(document)])),
    );
  }

  async close(): Promise<void> {
    this.save();
    await this.#current.close();
  }

  #add(source: Source & { key: string }, bytes: Uint8Array): void {
    const document = unpack(bytes);
    this.#entries.set(source.path, { ...source, document, sketch: sketchOf(source.text) });
    this.#corpus.set(document);
    this.#current.vectors?.set(source.path, source.text, document.outline);
    this.#waiting--;
  }

  #remove(path: string): void {
    this.#entries.delete(path);
    this.#corpus.delete(path);
    this.#current.vectors?.delete(path);
    this.#waiting--;
  }
}
