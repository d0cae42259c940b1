/** Ways to ask for the same kind of answer. Where in a request they stand means nothing. */
const KINDS = {
  summary: 'summarise summarize summary overview recap rundown',
  explanation: 'explain explanation describe description',
  list: 'list listing enumerate',
};

const SAME = { repo: 'project', repository: 'project', codebase: 'project', folder: 'directory' };

const OPENING =
  /^(?:(?:please|kindly|hi|hey|(?:can|could|would|will) you|i(?: want| need| would like|'d like)(?: you to)?|(?:give|show|tell|write)(?: me| us)?|provide|produce|generate)\b[\s,]*|请问?|麻烦你?|帮我|给我)+/i;
const EMPTY = new Set('a an the this our my please thanks'.split(' '));
const PLAIN_WORD = /^[A-Z]?[a-z]+[,.:;!?]?$/;

/**
 * What a request asks, apart from how it is put. Names, numbers, negations and the order of words
 * all stay: nearness of embeddings would take "the oldest" for "the newest".
 */
export function gistOf(goal: string): string {
  const kinds = new Set<string>();
  const request = goal
    .trim()
    .replace(OPENING, '')
    .replace(/[.?!。？！]$/, '');
  const words: string[] = [];
  let afterKind = false;
  for (const [at, written] of request.split(/\s+/).entries()) {
    // A capital in mid-sentence marks a name.
    const isPlain = PLAIN_WORD.test(written) && (at === 0 || /^[a-z]/.test(written));
    const word = isPlain ? written.toLowerCase().replace(/\W$/, '') : written;
    const [kind] = Object.entries(KINDS).find(([, all]) => all.split(' ').includes(word)) ?? [];
    if (kind && kinds.size === 0) kinds.add(kind);
    else if (!EMPTY.has(word) && !(afterKind && word === 'of')) {
      words.push(Object.hasOwn(SAME, word) ? SAME[word as keyof typeof SAME] : word);
    }
    afterKind = kind !== undefined;
  }
  return JSON.stringify([[...kinds], words]);
}
