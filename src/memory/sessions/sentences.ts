const BULLET = /^\s*(?:[-*+•]\s|\d{1,3}[.)、])/;
const FENCE = /^\s*(?:```|~~~)/;
/** What is quoted, pasted or printed is not the writer's own word. */
const NOT_PROSE =
  /^(?:>|\t| {4}|\$ |\/[/*]| ?\* ?@|#!|[<{[]|[\w.]*(?:Error|Exception|error|ERROR)\b\S*:)|[{}]$/;
const INTRODUCES = /[:：]\W{0,3}$|^#+ /;
const SENTENCE_END = /(?<!\b(?:e\.g|i\.e|vs|etc)\.)(?<=[.?!])\s+|(?<=[。？！])/;
/** A line that was wrapped by hand, or by an editor. */
const WRAP = /(?<=^[^\n`]{50,120}[\w,])\n(?=[a-z])/gm;

export interface Sentence {
  text: string;
  /** The one before it on its line, which an "it" may mean. */
  before?: string;
  /** The lines of the list or the code that it introduces. */
  below: string[];
  /** What introduces the list that it is part of. */
  above?: Sentence;
}

export function sentencesOf(message: string): Sentence[] {
  const sentences: Sentence[] = [];
  let heading: Sentence | undefined;
  let inCode = false;
  for (const whole of message.replaceAll('\r\n', '\n').replace(WRAP, ' ').split('\n')) {
    const line = whole.trimEnd();
    if (FENCE.test(line)) inCode = !inCode;
    if (!line || FENCE.test(line)) continue;
    const isItem = !inCode && BULLET.test(line);
    const isProse = isItem || !(inCode || NOT_PROSE.test(line));
    if (isItem || !isProse) heading?.below.push(line);
    if (!isProse) continue;

    const texts = line.replace(BULLET, '').trim().split(SENTENCE_END);
    const above = isItem ? heading : undefined;
    for (const [at, text] of texts.entries())
      sentences.push({ text, before: texts[at - 1], below: [], above });
    if (!isItem) heading = INTRODUCES.test(line) ? sentences.at(-1) : undefined;
  }
  return sentences;
}
