// Two ways to search a folder at a commit. `open` gives a function from a query to its hits.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { outlineOf } from '../src/memory/blocks/outline.ts';
import { MAX_FILE_BYTES } from '../src/memory/matches.ts';
import { Corpus } from '../src/memory/ranking/corpus.ts';
import { documentOf } from '../src/memory/ranking/document.ts';
import { looksBinary } from '../src/protocol/text.ts';
import { writeFiles } from '../test/support/files.js';
import { git } from './labels.js';
import { Server } from './search-server.js';

/** The text files that the index would take. `key` names a version of a file. */
function* filesOf(clones, { name, revision, root }) {
  const clone = join(clones, name);
  const listing = String(git(clone, ['ls-tree', '-rlz', `${revision}:${root}`]));
  const entries = [...listing.matchAll(/100\d+ blob (\w+) +(\d+)\t([^\0]+)/g)]
    .map(([key, blob, size, path]) => ({ key, blob, size: Number(size), path }))
    .filter(({ size }) => size <= MAX_FILE_BYTES);
  const contents = git(clone, ['cat-file', '--batch='], entries.map(({ blob }) => blob).join('\n'));
  let at = 1;
  for (const { key, size, path } of entries) {
    const bytes = contents.subarray(at, at + size);
    at += size + 2;
    if (!looksBinary(bytes)) yield { key, path, bytes };
  }
}

/** The ranking alone. Commits share most of their files, so each version is parsed once. */
export function inMemory(clones, embedder) {
  const parsed = new Map();

  async function parse(path, text) {
    const outline = await outlineOf(path, text);
    const vectors = await embedder?.embedFile(path, text, outline);
    return { document: documentOf(path, text, outline), vectors };
  }

  async function open(place) {
    const corpus = new Corpus();
    const vectorsByPath = new Map();
    for (const { key, path, bytes } of filesOf(clones, place)) {
      if (!parsed.has(key)) parsed.set(key, await parse(path, String(bytes)));
      const { document, vectors } = parsed.get(key);
      corpus.set(document);
      vectorsByPath.set(path, vectors);
    }
    return async (text, limit) => {
      const hitsWith = (meaning) =>
        corpus.search({ text, limit, meaning }).map(({ path, block }) => ({ ...block, path }));
      if (!embedder) return { words: hitsWith() };
      const meaning = await embedder.meaningOf(text, (path) => vectorsByPath.get(path));
      return { words: hitsWith(), hybrid: hitsWith(meaning) };
    };
  }
  return { open, close() {} };
}

/** What `agency search` gives. `model` is the folder of an embedding model, or "off". */
export function throughServer(clones, model) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'agency-bench-')));
  const embeddings = model === 'off' ? model : { folder: realpathSync(model) };
  const server = new Server(scratch, { embeddings });

  async function open(place) {
    const directory = join(scratch, place.name);
    const files = [...filesOf(clones, place)].map(({ path, bytes }) => [path, bytes]);
    git(scratch, ['init', '--quiet', place.name]);
    git(directory, ['clean', '--quiet', '-fdx']);
    writeFiles(directory, Object.fromEntries(files));
    server.disconnect();
    await server.call('index.build', { directory });
    return async (query, limit) => {
      const { hits } = await server.call('index.search', { directory, query, limit });
      const blocks = hits.map((hit) => ({ ...hit, start: hit.start_line, end: hit.end_line }));
      return { [model === 'off' ? 'words' : 'hybrid']: blocks };
    };
  }

  function close() {
    server.stop();
    rmSync(scratch, { recursive: true });
  }
  return { open, close };
}
