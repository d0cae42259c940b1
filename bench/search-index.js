// The index's own time for a query, for bench/search.js. Like the peer's, it is a call in one thread.
import { outlineOf } from '../src/memory/blocks/outline.ts';
import { Contents } from '../src/memory/index/contents.ts';
import { pack } from '../src/memory/index/packing.ts';
import { documentOf } from '../src/memory/ranking/document.ts';
import { readingOf } from '../src/tools/search/query.ts';
import { Listing } from '../src/workspace/snapshots/listing.ts';
import { timed } from './search-server.js';

const scope = { under: '' };

async function parse(sources) {
  const documents = [];
  for (const { path, text } of sources) {
    documents.push(pack(documentOf(path, text, await outlineOf(path, text))));
  }
  return documents;
}

/** Each query is ranked with vectors, and searched for as a text too. */
export async function timesInIndex(folder, model, queries) {
  const setup = { config: { folder: model }, directory: folder, env: {} };
  const contents = new Contents({ folder, project: folder, salt: 'salt' }, () => ({ parse }));
  const listing = new Listing(folder, [], Infinity);
  await contents.update(await listing.changes(new AbortController().signal), []);
  listing.close();
  const { fault, files } = await contents.embed(setup, true);
  if (fault || files === 0) throw new Error(fault ?? `Nothing in ${folder} was indexed.`);

  const times = [];
  for (const text of queries) {
    const search = () => {
      contents.lines(text, scope);
      return contents.rank({ text, limit: 10, scope, name: readingOf(text).name }, setup);
    };
    times.push(await timed(search));
  }
  await contents.close();
  return times;
}
