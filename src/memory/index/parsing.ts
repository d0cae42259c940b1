import { Mutex } from 'async-mutex';
import { documentOf } from '../ranking/document.ts';
import { pack } from './packing.ts';
import { BATCHES_FOR_EACH, PARSERS } from './parsers.ts';
import type { Source } from './sources.ts';

/** Small enough that an outline for an agent does not wait long behind it. */
const BATCH_CHARACTERS = 64_000;
/** Less is parsed sooner than one more parser has started and warmed up. */
const CHARACTERS_FOR_EACH = 1_000_000;
/** With more, the fault is not the files'. */
const MAX_UNPARSED = 10;

export type Parse = (sources: readonly Source[]) => Promise<Uint8Array[]>;

/** Keeps the parsers busy with `sources`, and hands over each document as it comes. */
export async function parseAll<Item extends Source>(
  sources: readonly Item[],
  parse: Parse,
  take: (source: Item, document: Uint8Array) => void,
): Promise<void> {
  const batches = batchesOf(sources);
  const parseSingly = singly(parse);
  const work = async () => {
    for (const batch of batches) {
      const documents = await parse(batch).catch(() => parseSingly(batch));
      for (const [index, document] of documents.entries()) take(batch[index] as Item, document);
    }
  };
  const characters = sources.reduce((sum, { text }) => sum + text.length, 1);
  const parsers = Math.min(PARSERS, Math.ceil(characters / CHARACTERS_FOR_EACH));
  await Promise.all(Array.from({ length: BATCHES_FOR_EACH * parsers }, work));
}

function* batchesOf<Item extends Source>(sources: readonly Item[]): Generator<Item[]> {
  let [from, characters] = [0, 0];
  for (const [index, { text }] of sources.entries()) {
    characters += text.length;
    if (characters < BATCH_CHARACTERS && index < sources.length - 1) continue;
    yield sources.slice(from, index + 1);
    [from, characters] = [index + 1, 0];
  }
}

/** Finds the file that brought a parser down. It becomes one block, and the index goes on. */
function singly(parse: Parse): Parse {
  const turn = new Mutex();
  let failures = 0;
  return (batch) =>
    turn.runExclusive(async () => {
      const documents: Uint8Array[] = [];
      for (const source of batch) {
        const parsed = await parse([source]).catch((error) => {
          if (++failures > MAX_UNPARSED) throw error;
          return [unparsed(source)];
        });
        documents.push(...parsed);
      }
      return documents;
    });
}

function unparsed({ path, text }: Source): Uint8Array {
  const end = text.trimEnd().split('\n').length;
  const block = { name: '', signature: '', summary: '', start: 1, end, depth: 0 };
  const outline = { language: 'text', summary: '', blocks: [{ kind: 'text' as const, ...block }] };
  return pack(documentOf(path, text, outline));
}
