import type { Block } from '../blocks/outline.ts';
import type { Census } from './census.ts';
import type { Document } from './document.ts';
import { blockOf, FIELD, mayHave, placeOf } from './postings.ts';
import type { Mention } from './question.ts';
import { exactTermOf, type Term, wholeTermOf } from './terms.ts';

/** A block, or with none a whole file, that a mention may stand for. */
export interface Referent {
  document: Document;
  block?: number;
  fit: number;
}

/** How likely it is that a bare name means a block of this kind. Any other kind has a half. */
const LIKELIHOOD: Partial<Record<Block['kind'], number>> = { class: 1, type: 1, function: 0.8 };
/** A path leaves less doubt than any name. */
const PATH = 2;
/** For a name that is spelt another way, or is held by something else than the mention says. */
const ASTRAY = 0.3;
/** Such a block bears the name of a type, and only adds to it. */
const EXTENSION = /^(?:\w+ )?(?:impl|extension)\b/;
/** A shorter block may be a mere prototype or alias. */
const FULL_LINES = 10;

const segmentsOf = (path: string) => path.split(/[./]/).filter(Boolean);

function fitOf(block: Block, path: string, holder: string | undefined): number {
  const fullness = Math.min(1, (block.end - block.start + 1) / FULL_LINES) ** 0.2;
  const likelihood = (!EXTENSION.test(block.signature) && LIKELIHOOD[block.kind]) || 0.5;
  if (!holder) return fullness * likelihood;
  if (segmentsOf(block.name).includes(holder)) return fullness;
  return fullness * likelihood * (segmentsOf(path).includes(holder) ? 1 : ASTRAY);
}

function definitionsOf(term: Term, holder: string | undefined, documents: readonly Document[]) {
  const found: Referent[] = [];
  for (const document of documents) {
    const { postings, sieve, outline, path } = document;
    if (!mayHave(sieve, term)) continue;
    for (let at = placeOf(postings, term); postings[at + 1] === term; at += 2) {
      const entry = postings[at] as number;
      const block = entry & FIELD.definition && outline.blocks[blockOf(entry)];
      if (block) found.push({ document, block: blockOf(entry), fit: fitOf(block, path, holder) });
    }
  }
  return found;
}

/** The files whose paths share the longest run with the mention, if more than their bare names. */
function filesOf(segments: readonly string[], byName: ReadonlyMap<string, Document[]>): Referent[] {
  const runs = segments.flatMap((segment, at) =>
    (byName.get(segment) ?? []).map((document) => {
      const own = segmentsOf(document.path);
      const shift = own.lastIndexOf(segment) - at;
      const agrees = (place: number) => place in segments && segments[place] === own[place + shift];
      let [first, last] = [at, at];
      while (agrees(first - 1)) first--;
      while (agrees(last + 1)) last++;
      return { document, length: last - first + 1 };
    }),
  );
  const longest = runs.reduce((most, { length }) => Math.max(most, length), 2);
  return runs
    .filter(({ length }) => length === longest)
    .map(({ document }) => ({ document, fit: PATH }));
}

/** The files and definitions that the paths and names in a query stand for. */
export function referentsOf(
  mentions: readonly Mention[],
  documents: readonly Document[],
  census: Census,
): Referent[] {
  const qualified = mentions.flatMap(({ segments }) => (segments.length > 1 ? segments : []));
  const byName = new Map<string, Document[]>(qualified.map((segment) => [segment, []]));
  for (const document of byName.size > 0 ? documents : []) {
    const [name = ''] = segmentsOf(document.path.slice(document.path.lastIndexOf('/') + 1));
    byName.get(name)?.push(document);
  }

  return mentions.flatMap(({ segments, weight }) => {
    const name = segments.at(-1) as string;
    const isExact = census.knows(exactTermOf(name));
    const term = isExact ? exactTermOf(name) : wholeTermOf(name);
    const definitions = census.knows(term) ? definitionsOf(term, segments.at(-2), documents) : [];
    for (const each of definitions) each.fit *= isExact ? 1 : ASTRAY;
    const referents = [...filesOf(segments, byName), ...definitions];
    return referents.map((each) => ({ ...each, fit: weight * each.fit }));
  });
}
