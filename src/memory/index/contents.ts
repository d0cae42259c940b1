import type { VectorStatus } from '../../protocol/embeddings-config.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import { shareEventLoop } from '../../store/slices.ts';
import type { Changes } from '../../workspace/snapshots/listing.ts';
import type { Lines } from '../matches.ts';
import { type Scope, within } from '../scope.ts';
import { keyOf, loadCache, type Parsed, saveCache } from './cache.ts';
import { type Answer, Catalogue, type Question } from './catalogue.ts';
import { CurrentVectors } from './current-vectors.ts';
import { type EmbeddingSetup, usesEndpoint } from './embedding-setup.ts';
import { pack, unpack } from './packing.ts';
import { type Parse, parseAll } from './parsing.ts';
import { type Source, Sources, type SourcesOptions } from './sources.ts';

/** Up to this, a core is free to embed while the files are parsed. */
const SMALL_CHARACTERS = 4_000_000;

export interface ContentsOptions extends SourcesOptions {
  cacheFile?: string;
  /** A worktree shares its project's cache, and keeps its own edits and its end out of it. */
  isCopy?: boolean;
}

/** What the server's other threads do for this one. */
export interface Helpers {
  parse: Parse;
}

/** What an index holds of its folder, and keeps up to date. It lives in a thread of its own. */
export class Contents {
  readonly #catalogue = new Catalogue();
  readonly #sources: Sources;
  readonly #current = new CurrentVectors((vectors) => {
    for (const { path, text, document } of this.#catalogue.files)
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
  async update(changes: Changes, secrets: string[], setup?: EmbeddingSetup): Promise<boolean> {
    const wasEmpty = this.#sources.characters === 0;
    const news = await this.#sources.read(changes, secrets);
    if (!news) return false;

    const { cacheFile, isCopy } = this.options;
    const isFirst = wasEmpty && news.size > 0;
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
    const isSmall = this.#sources.characters <= SMALL_CHARACTERS;
    const vectors = setup && isSmall ? this.#current.by(setup) : undefined;
    const eager = vectors?.areLocal ? vectors : undefined;
    await parseAll(unparsed, this.helpers().parse, (source, bytes) => {
      this.#add(source, bytes);
      void eager?.fill();
    });
    const differs = unparsed.length > 0 || cached.size !== news.size;
    this.#unsaved ||= differs && (isFirst || !isCopy);
    return true;
  }

  async rank(question: Question, setup: EmbeddingSetup): Promise<Answer> {
    const { text, byWordsAlone } = question;
    const query = !byWordsAlone && (usesEndpoint(setup) ? this.#sources.fitToSend(text) : text);
    const meaning = query ? await this.#current.by(setup).meaning(query) : undefined;
    return this.#catalogue.rank(question, meaning);
  }

  lines(text: string, scope: Scope): Lines {
    const large = [...this.#sources.large].filter(within(scope));
    return { ...this.#catalogue.lines(text, scope), large };
  }

  blocksAround(...query: Parameters<Catalogue['blocksAround']>): SearchHit[] {
    return this.#catalogue.blocksAround(...query);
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
      ...this.#catalogue.tally(),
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
      new Map(this.#catalogue.files.map(({ key, document }) => [key, pack(document)])),
    );
  }

  async close(): Promise<void> {
    this.save();
    await this.#current.close();
  }

  #add(source: Source & { key: string }, bytes: Uint8Array): void {
    const document = unpack(bytes);
    this.#catalogue.set({ ...source, document });
    this.#current.vectors?.set(source.path, source.text, document.outline);
    this.#waiting--;
  }

  #remove(path: string): void {
    this.#catalogue.delete(path);
    this.#current.vectors?.delete(path);
    this.#waiting--;
  }
}
