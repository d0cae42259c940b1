import { clip } from '../../protocol/text.ts';

const SENTENCE_CHARACTERS = 600;

const FENCED = /^ {0,3}(```|~~~)[\s\S]*?(?:^ {0,3}\1|$(?![\s\S]))/gm;
const BULLET = /^\s*(?:[-*+•]\s|\d{1,3}[.)、])\s*/;
/** What is quoted, pasted or printed is not the writer's own word. */
const NOT_PROSE = /^(?:>|\t| {4}|\$ |\/[/*]| ?\* ?@|#!|[<{[])|[{}]\s*$/;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|etc)\.)(?<=[.?!])\s+|(?<=[。？！])/;
/** A line that was wrapped by hand, or by an editor. */
const WRAP = /(?<=^.{50,120}[\w,])\n(?=[a-z])/gm;

export interface Sentence {
  text: string;
  /** The line above the list that it is part of. */
  heading?: string;
}

export function sentencesOf(message: string): Sentence[] {
  const prose = message.replaceAll('\r\n', '\n').replace(FENCED, '').replace(WRAP, ' ');
  const sentences: Sentence[] = [];
  let heading: string | undefined;
  for (const line of prose.split('\n').filter((each) => each.trim())) {
    const isItem = BULLET.test(line);
    if (!isItem) heading = /^#|[:：]\W{0,3}$/.test(line) ? line.slice(-200) : undefined;
    if (!isItem && NOT_PROSE.test(line)) continue;
    for (const text of line.replace(BULLET, '').trim().split(SENTENCE_END)) {
      sentences.push({
        text: clip(text, SENTENCE_CHARACTERS),
        heading: isItem ? heading : undefined,
      });
    }
  }
  return sentences;
}
