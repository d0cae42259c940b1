import { isFailureLog } from '../memory/digests/kinds.ts';
import type { Intent } from '../protocol/intents.ts';
import * as words from './intent-words.ts';

/** Nobody asks a mere question at such length: this is a report or a specification. */
const MAX_READING_CHARACTERS = 600;
/** What is asked for stands at the start. Further down are logs and listings. */
const MAX_CHARACTERS = 20_000;
const MANY = 5;

const FENCED = /```[\s\S]*?(?:```|$)/g;
const SENTENCE_END = /(?<=[.?!;])\s+|(?<=[。？！；\n])/;
const LIST_ITEM = /^\s*(?:[-*+•]\s|\d+[.)、])\s*(?:\[ \]\s*)?(.*)/;
const FILE_NAME =
  /^[\w./@-]+\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|[ch]|[ch]pp|cc|vue|svelte|s?css|html|sql|sh|ya?ml|toml|json|md)$/;

/**
 * What a goal asks for. Doubt gives `change`, since a coder can also answer, while a reader cannot
 * change anything.
 */
export function recogniseIntent(goal: string, attachment = ''): Intent {
  const text = goal.slice(0, MAX_CHARACTERS).trim().toLowerCase().replaceAll('’', "'");
  const prose = text.replace(FENCED, '\n');
  const sentences = prose.split(SENTENCE_END).map(bare).filter(Boolean);
  const [first = ''] = sentences;
  if (words.DEBUG.test(first) || isFailureLog(goal)) return 'debug';

  const brief = text.length <= MAX_READING_CHARACTERS && prose === text;
  const reading = brief ? readingIn(sentences) : undefined;
  // "Why?" about a failure wants it mended. "Explain this" and "summarise this" do not.
  if (reading && (reading !== 'question' || words.EXPLAIN.test(first))) return reading;
  if (isFailureLog(attachment)) return 'debug';
  return reading ?? (isLarge(prose, first) ? 'large_change' : 'change');
}

/** Each sentence must ask for words alone, and none may go on to ask for work. */
function readingIn(sentences: string[]): Intent | undefined {
  const requests = sentences
    .map((sentence) => bare(sentence.replace(words.HANDS_OFF, '')))
    .filter((sentence) => /\p{L}/u.test(sentence) && !words.ASIDE.test(sentence));
  const kinds = requests.map((each) => (asksForWork(each) ? undefined : kindOf(each)));
  if (kinds.includes(undefined)) return undefined;
  return kinds.includes('review') ? 'review' : kinds[0];
}

function kindOf(sentence: string): Intent | undefined {
  if (words.PROPOSAL.test(sentence) || words.WORK.test(sentence)) return undefined;
  if (words.QUESTION.test(sentence)) return 'question';
  if (words.INTO_A_FILE.test(sentence)) return undefined;
  if (words.REVIEW.test(sentence)) return 'review';
  if (words.SUMMARY.test(sentence)) return 'summary';
  return words.EXPLAIN.test(sentence) ? 'question' : undefined;
}

function asksForWork(sentence: string): boolean {
  const [, ...clauses] = sentence.split(words.JOINT).map(bare);
  // After "review this and" any word may be a verb. Within a question, most are not.
  const isOrder = (clause: string) =>
    words.REVIEW.test(sentence) || words.SUMMARY.test(sentence)
      ? !words.TOPIC.test(clause)
      : [words.WORK, words.PROPOSAL, words.ANY_ORDER].some((form) => form.test(clause));
  return words.REPAIR.test(sentence) || clauses.some((each) => isOrder(each) && !kindOf(each));
}

function isLarge(prose: string, first: string): boolean {
  if (words.SMALL.test(first) || words.BUG_REPORT.test(prose)) return false;
  const items = prose.split('\n').flatMap((line) => LIST_ITEM.exec(line)?.[1] ?? []);
  if (items.filter((item) => words.WORK.test(bare(item))).length >= MANY) return true;
  if (!words.WORK.test(first)) return false;

  const names = prose.split(/[^\w./@-]+|\.(?!\S)/).filter((word) => FILE_NAME.test(word));
  return new Set(names).size >= MANY || words.SWEEPING.test(first);
}

/** Without the courtesies before it. */
function bare(sentence: string): string {
  return sentence.trim().replace(words.COURTESY, '');
}
