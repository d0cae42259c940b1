import { createHash } from 'node:crypto';
import { json } from 'node:stream/consumers';
import { listener } from './listeners.js';

const ARRAYS = {
  F64: Float64Array,
  F32: Float32Array,
  F16: Uint16Array,
  BF16: Uint16Array,
  I64: BigInt64Array,
  I32: Int32Array,
  I8: Int8Array,
  U8: Uint8Array,
};

/** Each tensor is `[dtype, rows]`. Half floats are given as their bits. */
export function safetensors(tensors) {
  const header = { __metadata__: { format: 'pt' } };
  let end = 0;
  const parts = Object.entries(tensors).map(([name, [dtype, rows]]) => {
    const bytes = Buffer.from(ARRAYS[dtype].from(rows.flat()).buffer);
    const shape = Array.isArray(rows[0]) ? [rows.length, rows[0].length] : [rows.length];
    header[name] = { dtype, shape, data_offsets: [end, end + bytes.length] };
    end += bytes.length;
    return bytes;
  });
  const text = Buffer.from(JSON.stringify(header));
  return Buffer.concat([
    Buffer.from(BigUint64Array.of(BigInt(text.length)).buffer),
    text,
    ...parts,
  ]);
}

export function tokenizer(tokens) {
  const vocab = Object.fromEntries(tokens.map((token, id) => [token, id]));
  return JSON.stringify({
    added_tokens: [],
    normalizer: { type: 'BertNormalizer', lowercase: true, handle_chinese_chars: true },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: null,
    decoder: null,
    model: { type: 'WordPiece', unk_token: '[UNK]', continuing_subword_prefix: '##', vocab },
  });
}

/** Its three axes are vehicles, money and animals. */
const TOKENS = {
  '[UNK]': [9, 9, 9],
  car: [1, 0, 0],
  truck: [1, 0, 0],
  车: [1, 0, 0],
  money: [0, 1, 0],
  invoice: [0, 1, 0],
  cat: [0, 0, 1],
  '##fish': [0, 0, 1],
};

export const TINY_MODEL = {
  'tokenizer.json': tokenizer(Object.keys(TOKENS)),
  'model.safetensors': safetensors({ embeddings: ['F32', Object.values(TOKENS)] }),
};

export const COMMIT = 'c0ffee'.padEnd(40, '0');
const hashOf = (kind, ...parts) =>
  parts.reduce((hash, part) => hash.update(part), createHash(kind)).digest('hex');

/**
 * Serves `acme/tiny` as the Hugging Face hub does: tensors by a redirect to another origin. Set
 * `serve` to change how that sends them.
 */
export async function mockHub(files = TINY_MODEL) {
  const hub = { requests: [], serve: (response, content) => response.end(content) };
  const note = (at, { url, headers }) => hub.requests.push({ at, url, key: headers.authorization });
  const store = await listener((request, response) => {
    note('store', request);
    hub.serve(response.setHeader('etag', `"${'e'.repeat(64)}"`), files[request.url.slice(1)]);
  });
  const { url } = await listener((request, response) => {
    note('hub', request);
    const [, path] = /^\/acme\/tiny\/resolve\/\w+\/(.+)/.exec(request.url) ?? [];
    const content = files[path];
    if (!content) return response.writeHead(path ? 404 : 401).end();
    response.setHeader('x-repo-commit', COMMIT);
    if (path.endsWith('.json')) {
      const etag = `W/"${hashOf('sha1', `blob ${Buffer.byteLength(content)}\0`, content)}"`;
      return response.writeHead(200, { etag }).end(content);
    }
    const location = `${store.url}/${path}`;
    response.writeHead(302, { location, 'x-linked-etag': `"${hashOf('sha256', content)}"` }).end();
  });
  return Object.assign(hub, { url });
}

/** An OpenAI-compatible endpoint that counts `axes`. `intercept` may answer in its place. */
export async function mockEndpoint() {
  const endpoint = { requests: [], axes: [/car|truck/gi, /money|invoice/gi, /settings/gi] };
  const { url } = await listener(async (request, response) => {
    const body = await json(request);
    endpoint.requests.push({ ...body, url: request.url, key: request.headers.authorization });
    if (await endpoint.intercept?.(response, body.input)) return;
    const data = body.input.map((text, index) => ({
      index,
      embedding: endpoint.axes.map((axis) => text.match(axis)?.length ?? 0),
    }));
    response.end(JSON.stringify({ data: data.reverse() }));
  });
  return Object.assign(endpoint, { config: { base_url: `${url}/v1`, model: 'counter' } });
}
