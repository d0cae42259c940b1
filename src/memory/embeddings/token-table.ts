import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';
import { messageOf } from '../../protocol/errors.ts';
import { isFolder } from '../../workspace/paths.ts';
import { Safetensors, type Tensor } from './safetensors.ts';

export const MODEL_FILES = { tokenizer: 'tokenizer.json', tensors: 'model.safetensors' };
/** Where in a model's folder they may be. The second is a layout of sentence-transformers. */
export const SUBFOLDERS = ['', '0_StaticEmbedding/'];

/** The table's name in model2vec, in static sentence-transformers, and in BERT and its kin. */
const TABLE = /^embeddings$|^embedding\.weight$|(^|\.)word_embeddings\.weight$/;
const MAX_WORDS_KEPT = 50_000;

/** A vector for each token of a vocabulary. */
export class TokenTable {
  readonly dimensions: number;
  readonly #tokenizer: Tokenizer;
  readonly #file: Safetensors;
  readonly #table: Tensor;
  /** With these two, model2vec lets many tokens share a row, each at its own length. */
  readonly #mapping: Tensor | undefined;
  readonly #weights: Tensor | undefined;
  readonly #tokens = new Map<number, Float32Array>();
  readonly #words = new Map<string, Float32Array[]>();

  constructor(folder: string) {
    const { tokenizer, tensors } = filesIn(folder);
    this.#tokenizer = readTokenizer(tokenizer);
    this.#file = new Safetensors(tensors);
    try {
      const table = this.#file.tensor(TABLE);
      if (!table?.shape[1]) {
        throw new Error(
          `${tensors} has no table of token vectors. Use a model2vec or BERT-like model, or serve this one and give its base_url.`,
        );
      }
      [this.#table, this.dimensions] = [table, table.shape[1]];
      this.#mapping = this.#file.tensor(/^mapping$/);
      this.#weights = this.#file.tensor(/^weights$/);

      const [rows = 0] = (this.#mapping ?? table).shape;
      const tokens = this.#tokenizer.model?.vocab.length ?? 0;
      if (rows < tokens) {
        throw new Error(`${tokenizer} has ${tokens} tokens, but ${tensors} has only ${rows}.`);
      }
    } catch (error) {
      this.close();
      throw error;
    }
  }

  /** Of the word's tokens. None if one is unknown: what is left of a Chinese phrase is noise. */
  vectorsOf(word: string): Float32Array[] {
    let vectors = this.#words.get(word);
    if (vectors) return vectors;
    // Some vocabularies tell the start of a word by the space before it.
    const { ids } = this.#tokenizer.encode(` ${word}`, { add_special_tokens: false });
    const unknown = this.#tokenizer.model?.unk_token_id;
    vectors = ids.some((id) => id === unknown) ? [] : ids.map((id) => this.#vectorOf(id));
    if (this.#words.size >= MAX_WORDS_KEPT) this.#words.clear();
    // A slice of a string would keep the whole file's text alive.
    this.#words.set(structuredClone(word), vectors);
    return vectors;
  }

  close(): void {
    this.#file.close();
  }

  #vectorOf(id: number): Float32Array {
    let vector = this.#tokens.get(id);
    if (vector) return vector;
    vector = this.#table.row(this.#mapping?.row(id)[0] ?? id);
    const weight = this.#weights?.row(id)[0];
    if (weight !== undefined) vector = vector.map((value) => value * weight);
    this.#tokens.set(id, vector);
    return vector;
  }
}

function filesIn(folder: string): typeof MODEL_FILES {
  if (!isFolder(folder)) throw new Error(`There is no folder ${folder}.`);
  const has = (path: string) => existsSync(join(folder, path));
  const inner = SUBFOLDERS.find((subfolder) => has(subfolder + MODEL_FILES.tensors)) ?? '';
  const missing = Object.values(MODEL_FILES).filter((name) => !has(inner + name));
  if (missing.length > 0) throw new Error(`${join(folder, inner)} lacks ${missing.join(' and ')}.`);
  return {
    tokenizer: join(folder, inner, MODEL_FILES.tokenizer),
    tensors: join(folder, inner, MODEL_FILES.tensors),
  };
}

function readTokenizer(path: string): Tokenizer {
  try {
    return new Tokenizer(JSON.parse(readFileSync(path, 'utf8')), {});
  } catch (error) {
    throw new Error(`${path} is damaged, or of a kind that is not supported: ${messageOf(error)}`);
  }
}
