// This loop is most of the time that a search takes, so it indexes without checks.
import type { Census } from './census.ts';
import type { Document } from './document.ts';
import { blockOf, countOf, FIELD, mayHave, placeOf } from './postings.ts';
import type { Concept } from './question.ts';

/** BM25's two settings: the count that earns half of the most, and how much length discounts it. */
const BLOCK = { half: 1.5, discount: 0.3, name: 0.5 };
const FILE = { half: 4, discount: 0.3, name: 1, folder: 0.5 };

function saturated(count: number, relativeLength: number, { half, discount }: typeof BLOCK) {
  return count / (count + half * (1 - discount + discount * relativeLength));
}

/** A number for each block of the file at hand. They are used again, and left as zeros. */
let scratch = scratchFor(0);

function scratchFor(size: number) {
  const zeros = () => new Float64Array(size);
  return { scores: zeros(), counts: zeros(), nameWeights: zeros(), nameWords: zeros() };
}

function add(sums: Float64Array, at: number, more: number): void {
  sums[at] = (sums[at] as number) + more;
}

/**
 * How well a file and each of its blocks hold the words of a query: BM25 over their text, and a
 * bonus for words in a name, which grows with the share of the name that they make up.
 */
export function matchWords(document: Document, concepts: readonly Concept[], census: Census) {
  const { postings, sieve, lengths, nameLengths } = document;
  const { meanBlock, meanFile } = census;
  const pathBlock = lengths.length;
  if (scratch.scores.length <= pathBlock) scratch = scratchFor(2 * pathBlock + 1);
  const { scores, counts, nameWeights, nameWords } = scratch;
  const counted: number[] = [];

  for (const { forms, weight } of concepts) {
    let inFile = 0;
    let inFolders = 0;
    for (const { term, fit } of forms) {
      if (!mayHave(sieve, term)) continue;
      for (let at = placeOf(postings, term); postings[at + 1] === term; at += 2) {
        const entry = postings[at] as number;
        const block = blockOf(entry);
        if (entry & FIELD.name) {
          add(nameWeights, block, weight * fit);
          add(nameWords, block, fit);
        }
        if (countOf(entry) === 0) continue;
        if (block === pathBlock) inFolders = Math.max(inFolders, fit);
        else {
          if (counts[block] === 0) counted.push(block);
          add(counts, block, fit * (countOf(entry) + (entry & FIELD.summary ? 1 : 0)));
          inFile += fit * countOf(entry);
        }
      }
    }
    for (let block = counted.pop(); block !== undefined; block = counted.pop()) {
      const length = (lengths[block] as number) / meanBlock;
      add(scores, block, weight * saturated(counts[block] as number, length, BLOCK));
      counts[block] = 0;
    }
    if (inFile + inFolders === 0) continue;
    const inText = saturated(inFile, document.length / meanFile, FILE);
    add(scores, pathBlock, weight * (inText + FILE.folder * inFolders));
  }

  const blocks = new Array<number>(pathBlock + 1);
  for (let block = 0; block <= pathBlock; block++) {
    if (nameWords[block] !== 0) {
      const share = Math.min(1, (nameWords[block] as number) / (nameLengths[block] as number));
      const { name } = block === pathBlock ? FILE : BLOCK;
      add(scores, block, name * share ** 2 * (nameWeights[block] as number));
    }
    blocks[block] = scores[block] as number;
    scores[block] = nameWords[block] = nameWeights[block] = 0;
  }
  return { file: blocks.pop() as number, blocks };
}
