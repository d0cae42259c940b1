import { firstSet } from '../../models/addresses.ts';
import { readKey } from '../../models/credentials.ts';
import { classify } from '../../models/failure.ts';
import { createFetch, limitSilence } from '../../models/fetch.ts';
import { networkFor } from '../../models/network.ts';
import type { Environment } from '../../protocol/environment.ts';
import { MIB } from '../../protocol/limits.ts';
import { BaseUrl } from '../../protocol/model-config.ts';

const MAX_FILE_MIB = 1024;
const MAX_REDIRECTS = 5;
const SILENCE_MS = 30_000;
const CHECKSUM = /^(?:W\/)?"?([\da-f]{40}|[\da-f]{64})"?$/;

export interface HubOptions {
  env: Environment;
  signal: AbortSignal;
}

export interface HubFile {
  body: AsyncIterable<Uint8Array>;
  size?: number;
  checksum?: string;
}

export class MissingFile extends Error {}

/** Reads the files of one model on the Hugging Face hub, all from the same commit. */
export class HubClient {
  readonly #root: URL;
  readonly #options: HubOptions;
  #revision: string;

  constructor(name: string, revision: string, options: HubOptions) {
    const hub = firstSet(['HF_ENDPOINT'], BaseUrl, options.env) ?? 'https://huggingface.co';
    this.#root = new URL(`${hub.replace(/\/+$/, '')}/${name}`);
    this.#revision = revision;
    this.#options = options;
    limitSilence(options.signal, SILENCE_MS);
  }

  async open(path: string): Promise<HubFile> {
    let url = new URL(`${this.#root}/resolve/${this.#revision}/${path}`);
    let checksum: string | undefined;
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const { status, headers, body } = await this.#get(url);
      // A content network's tags look like the hub's, but are not the files' hashes.
      if (url.origin === this.#root.origin) {
        const tag = headers.get('x-linked-etag') ?? (status === 200 ? headers.get('etag') : '');
        checksum ??= CHECKSUM.exec(tag ?? '')?.[1];
        this.#revision =
          /^[\da-f]{40}$/.exec(`${headers.get('x-repo-commit')}`)?.[0] ?? this.#revision;
      }
      const size = Number(headers.get('content-length')) || undefined;
      const isPage = headers.get('content-type')?.startsWith('text/html');
      const isTooLarge = size && size > MAX_FILE_MIB * MIB;
      if (status === 200 && body && !isPage && !isTooLarge) return { body, size, checksum };

      await body?.cancel();
      if (isTooLarge) throw new Error(`${path} is over ${MAX_FILE_MIB} MiB.`);
      if (status === 200) throw new Error(`${url.origin} sent a web page in place of ${path}.`);
      const location = status < 400 && headers.get('location');
      if (!location) throw refusal(status, url, path);
      const next = new URL(location, url);
      if (next.protocol !== 'https:' && next.protocol !== url.protocol) {
        throw new Error(`${url.origin} redirects to an address that is not secure.`);
      }
      url = next;
    }
    throw new Error(`${this.#root.origin} redirects more than ${MAX_REDIRECTS} times.`);
  }

  async #get(url: URL): Promise<Response> {
    const { env, signal } = this.#options;
    const token = url.origin === this.#root.origin && readKey(env, 'HF_TOKEN');
    const headers = token ? { authorization: `Bearer ${token}` } : undefined;
    const send = createFetch(networkFor(url.href, env), MAX_FILE_MIB * MIB);
    return send(url, { headers, signal }).catch((error) => {
      throw classify(error, { base_url: url.origin });
    });
  }
}

function refusal(status: number, { origin }: URL, path: string): Error {
  const answer = `${origin} answers HTTP ${status} for ${path}`;
  if (status === 404) return new MissingFile(`${answer}: no such model, or it lacks that file.`);
  // The hub does not tell strangers whether a private model exists.
  if (status === 401 || status === 403) {
    return new Error(`${answer}. Check the model's name, and HF_TOKEN if it is private or gated.`);
  }
  return new Error(`${answer}.`);
}
