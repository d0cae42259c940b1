import { lstatSync } from 'node:fs';
import { MIB } from '../../protocol/limits.ts';
import { shareEventLoop } from '../../store/slices.ts';
import { readFile } from '../../workspace/files.ts';
import { Masker } from '../../workspace/masking/masker.ts';
import { projectSecrets } from '../../workspace/masking/project-secrets.ts';
import { looksChosen, looksRandom } from '../../workspace/masking/values.ts';
import { unlessUnreadable } from '../../workspace/paths.ts';
import type { Changes } from '../../workspace/snapshots/listing.ts';
import { MAX_FILE_BYTES } from '../matches.ts';

/** The index reads every file, so it meets more secrets than a task does. */
const MAX_SECRETS = 50_000;
const MAX_TEXT_BYTES = 256 * MIB;
/** Binary files are read to be recognised, and a folder of pictures has no end of them. */
const MAX_BINARY_BYTES = 1024 * MIB;

export interface Source {
  path: string;
  /** With secrets masked. */
  text: string;
}

export interface SourcesOptions {
  folder: string;
  /** The project's root, whose files of secrets may be ignored, or lie outside the folder. */
  project: string;
  salt: string;
}

/** Reads a folder's files as text. Each secret that any caller or file gives away is masked in all. */
export class Sources {
  /** The files that are left out for their size. */
  readonly large = new Set<string>();
  /** Of all texts. */
  characters = 0;
  readonly #texts = new Map<string, string>();
  readonly #masker: Masker;

  constructor(private readonly options: SourcesOptions) {
    this.#masker = new Masker(options.salt, [], MAX_SECRETS);
  }

  /**
   * Returns each text that is now different, and `undefined` for each that is gone. Returns nothing
   * if the folder holds too much.
   */
  async read({ changed, removed }: Changes, secrets: readonly string[]) {
    const masker = this.#masker;
    const news = new Map<string, string | undefined>();
    const known = masker.valuesKnown;
    masker.learn([...secrets, ...projectSecrets(this.options.project)]);

    for (const path of removed) {
      this.large.delete(path);
      this.#set(path, undefined, news);
    }
    let binaryBytes = 0;
    for (const path of changed) {
      await shareEventLoop();
      const content = unlessUnreadable(() => this.#contentOf(path));
      const binary = content?.includes(0);
      if (content && binary) binaryBytes += content.length;
      this.#set(path, content && !binary ? this.#masked(path, content) : undefined, news);
      if (this.characters > MAX_TEXT_BYTES || binaryBytes > MAX_BINARY_BYTES) return undefined;
    }

    for (const [path, text] of masker.valuesKnown > known ? this.#texts : []) {
      await shareEventLoop();
      if (masker.holdsKnownValue(text)) this.#set(path, masker.mask(text), news);
    }
    return news;
  }

  /**
   * What of a query may leave the machine. Words that could be secrets go whether they are or not,
   * so that the answer does not tell.
   */
  fitToSend(query: string): string | undefined {
    const couldBeSecret = (word: string) => looksChosen(word) || looksRandom(word);
    const rest = new Masker('', [])
      .mask(query)
      .replace(/\S+/g, (word) => (couldBeSecret(word) ? '' : word))
      .trim();
    return this.#masker.holdsKnownValue(rest) ? undefined : rest;
  }

  #contentOf(path: string): Buffer | undefined {
    const file = `${this.options.folder}/${path}`;
    this.large.delete(path);
    if (lstatSync(file).size <= MAX_FILE_BYTES) return readFile(file)?.content;
    this.large.add(path);
    return undefined;
  }

  #masked(path: string, content: Buffer): string {
    return new TextDecoder().decode(this.#masker.maskFile(path, content));
  }

  #set(path: string, text: string | undefined, news: Map<string, string | undefined>): void {
    const old = this.#texts.get(path);
    if (text === old) return;
    this.characters += (text?.length ?? 0) - (old?.length ?? 0);
    if (text === undefined) this.#texts.delete(path);
    else this.#texts.set(path, text);
    news.set(path, text);
  }
}
