// The default embedding model, or the setting that EMBEDDINGS holds as JSON, for relevance.js:
//   node --experimental-transform-types bench/relevance.js queries CLONES --meaning bench/meaning.js
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quantised } from '../src/memory/embeddings/arithmetic.ts';
import { Matrix } from '../src/memory/embeddings/matrix.ts';
import { openEmbedder } from '../src/memory/embeddings/open-embedder.ts';
import { passagesOf } from '../src/memory/embeddings/passages.ts';

const options = { env: process.env, signal: new AbortController().signal };
const config = JSON.parse(process.env.EMBEDDINGS ?? '{}');
const embedder = await openEmbedder(config, join(tmpdir(), 'agency-bench-embeddings'), options);

export async function embedFile(path, text, outline) {
  return new Matrix((await embedder.embed(passagesOf(path, text, outline))).map(quantised));
}

export async function meaningOf(query, vectorsAt) {
  const vector = await embedder.embedQuery(query);
  return (path) => vectorsAt(path)?.cosines(vector);
}
