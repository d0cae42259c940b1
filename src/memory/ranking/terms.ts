import { stem } from 'porter2';

/** The hash of a word's stem. Numbers are smaller than words to keep, and faster to compare. */
export type Term = number;

const DENSE = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}ー`;
/** In these scripts, spaces do not part words, or do not part them from their endings. */
const DENSE_RUN = new RegExp(`([${DENSE}]+)`, 'u');
/** Fast, since it only tells ASCII from the rest. `partsOf` looks closer. */
const WORD = /[\w\u00c0-\u1fff\u3040-\ud7ff\uf900-\ufaff\uff10-\uff19\uff21-\uff3a\uff41-\uff5a]+/g;
const PART = /\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})|\p{N}+|[\p{Lo}\p{M}]+/gu;
const ACCENTS = /[\u0300-\u036f]/g;
/** Anything longer is data, such as a digest or an encoded image. */
const LONGEST_WORD = 80;
const REMEMBERED_WORDS = 30_000;

/** FNV-1a, cut to the 30 bits that every engine keeps as a small integer. */
function hashOf(text: string): Term {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x1000193);
  return hash >>> 2;
}

export const termOf = (word: string) => hashOf(stem(word));

/** For a name as it is spelt, less any sigil. It is the term of no word. */
export const exactTermOf = (name: string) => hashOf(name.replace(/^[$_#@]*/, '='));

export const isDense = (word: string) => DENSE_RUN.test(word);

/** Identifiers, plain words, and runs of Chinese, Japanese or Korean. */
export function wordsOf(text: string): string[] {
  return (text.match(WORD) ?? []).flatMap((word) => word.split(DENSE_RUN)).filter(Boolean);
}

/** `parseHTTPHeaders` gives parse, http and headers. */
export function partsOf(word: string): string[] {
  if (word.length > LONGEST_WORD) return [];
  const parts = word.normalize('NFKD').replace(ACCENTS, '').match(PART) ?? [];
  return parts.map((part) => part.toLowerCase());
}

/** One term for an identifier, whatever its case and underscores. */
export const wholeTermOf = (word: string) => termOf(partsOf(word).join(''));

/** Each two neighbours, joined. They find words in a dense run with no dictionary. */
export function pairsOf(items: readonly string[]): string[] {
  return items.slice(1).map((item, at) => items[at] + item);
}

function formsOf(word: string): string[] {
  if (isDense(word)) return [...word, ...pairsOf([...word])];
  const parts = partsOf(word);
  return parts.length > 1 ? [...parts, parts.join('')] : parts;
}

const remembered = new Map<string, Term[]>();

/** Visits each identifier of a text, whole and in its parts. */
export function forEachTerm(text: string, visit: (term: Term) => void): void {
  for (const word of text.match(WORD) ?? []) {
    let terms = remembered.get(word);
    if (!terms) {
      terms = wordsOf(word).flatMap(formsOf).map(termOf);
      if (remembered.size === REMEMBERED_WORDS) remembered.clear();
      // A copy, since a slice would keep the whole of its file in memory.
      if (word.length <= LONGEST_WORD) remembered.set([...word].join(''), terms);
    }
    for (const term of terms) visit(term);
  }
}
