/** With none of these, a query is a name, a call or a sentence, even if it has dots and brackets. */
const REGEX_SIGNS = /[\\^$*+?|[{]/;
const NAME = /^[\p{L}_$][\p{L}\p{N}_$]*(?:(?:\.|::|#|->)[\p{L}_$][\p{L}\p{N}_$]*)*[!?]?$/u;
/** What stands before a name where it is defined. */
export const KEYWORD =
  /\b(?:function\*?|class|def|func(?: \([^()]*\))?|fn|fun|interface|type|struct|enum|trait|module|const|let|var|val|define) +/;
const AROUND_NAME = new RegExp(`^(?:(?:export|async|pub) )*${KEYWORD.source}|\\($`, 'g');
const WORD = /^\p{L}[\p{L}\p{N}'_-]*[,.:;?!]?$/u;
/** These scripts put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const MAX_LINE_CHARACTERS = 1000;

/** What a query may be meant as. It can be several at once. */
export interface Reading {
  /** Something that one line of a file could hold. */
  isText: boolean;
  /** Whose definitions are wanted, as in `total`, `total(` and `def total`. With dots between its parts. */
  name?: string;
  isPattern: boolean;
  isWords: boolean;
  /** One plain word, which need not be meant as a name. */
  isTopic: boolean;
}

export function readingOf(query: string): Reading {
  if (query.length > MAX_LINE_CHARACTERS || /[\r\n]/.test(query)) {
    return { isText: false, isPattern: false, isWords: true, isTopic: false };
  }
  const parts = query.trim().split(/\s+/);
  const words = parts.filter((part) => WORD.test(part)).length;
  const isWords = UNSPACED.test(query) || (words >= 2 && words * 2 >= parts.length);
  const isPattern = REGEX_SIGNS.test(isWords ? query.replace(/\?\s*$/, '') : query);
  const bare = query.replace(AROUND_NAME, '');
  const name = NAME.test(bare) && !UNSPACED.test(bare) ? bare.replace(/::|#|->/g, '.') : undefined;
  return { isText: true, name, isPattern, isWords, isTopic: /^\p{Ll}+$/u.test(query) };
}
