import type { Term } from './terms.ts';

/**
 * Where each term of a file stands, as pairs of an entry and its term, in the order of the terms.
 * An entry holds, from its high bits down: the block, the fields, and the count in the block's text.
 */
export type Postings = Uint32Array;

const COUNT = 0b11111;
export const FIELD = {
  text: 1,
  summary: 1 << 5,
  name: 1 << 6,
  /** The term is all of a name that the block defines. */
  definition: 1 << 7,
} as const;
const BLOCK_SHIFT = 8;

export const blockOf = (entry: number) => entry >>> BLOCK_SHIFT;
export const countOf = (entry: number) => entry & COUNT;
export const entryOf = (block: number, field: number) => (block << BLOCK_SHIFT) | field;

/** Sorts pairs of an entry and its term, and makes one of those with the same term and block. */
export function postingsOf(occurrences: readonly number[]): Postings {
  const pairs = new Uint32Array(occurrences);
  // Read as one little-endian number, a pair sorts by its term and then by its block.
  new BigUint64Array(pairs.buffer).sort();
  let end = 0;
  for (let at = 0; at < pairs.length; at += 2) {
    const entry = pairs[at] as number;
    const term = pairs[at + 1] as Term;
    const last = end > 0 && pairs[end - 1] === term ? (pairs[end - 2] as number) : undefined;
    if (last !== undefined && blockOf(last) === blockOf(entry)) {
      pairs[end - 2] = ((last | entry) & ~COUNT) | Math.min(COUNT, countOf(last) + countOf(entry));
    } else {
      pairs[end++] = entry;
      pairs[end++] = term;
    }
  }
  return pairs.slice(0, end);
}

/** The place of a term's first entry. Its others follow at every second place. */
export function placeOf(postings: Postings, term: Term): number {
  let low = 0;
  let high = postings.length / 2;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((postings[2 * middle + 1] as Term) < term) low = middle + 1;
    else high = middle;
  }
  return 2 * low;
}

/** Visits each term once, with the number of its entries. */
export function forEachRun(postings: Postings, visit: (term: Term, entries: number) => void): void {
  for (let start = 0, end = 2; start < postings.length; end += 2) {
    if (postings[end + 1] === postings[start + 1]) continue;
    visit(postings[start + 1] as Term, (end - start) / 2);
    start = end;
  }
}

/** A bit for each term, which some share. It is small, and so far quicker to ask than the postings. */
export function sieveOf(postings: Postings): Uint8Array {
  const sieve = new Uint8Array(2 ** Math.ceil(Math.log2(1 + postings.length / 4)));
  forEachRun(postings, (term) => {
    const at = (term >>> 3) & (sieve.length - 1);
    sieve[at] = (sieve[at] as number) | (1 << (term & 7));
  });
  return sieve;
}

export function mayHave(sieve: Uint8Array, term: Term): boolean {
  return ((sieve[(term >>> 3) & (sieve.length - 1)] as number) & (1 << (term & 7))) !== 0;
}
