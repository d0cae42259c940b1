/** A line that matched, and those that belong to it. */
export interface Block {
  head: RegExpExecArray;
  /** The index of its first line. */
  at: number;
  body: string[];
}

/** Whether a line is the first after the block that `head` began. */
export type Ends = (line: string, head: RegExpExecArray, index: number) => boolean;

export const indentOf = (line: string) => line.length - line.trimStart().length;

export const atOnce: Ends = () => true;
export const atOutdent: Ends = (line, head) => line !== '' && indentOf(line) <= indentOf(head[0]);

/** A log, from which each format takes the lines that it can explain. They turn blank. */
export class Unread {
  readonly lines: string[];
  readonly #taken: Uint8Array;

  constructor(lines: readonly string[]) {
    this.lines = [...lines];
    this.#taken = new Uint8Array(lines.length);
  }

  line(index: number): string {
    return this.lines[index] ?? '';
  }

  isTaken(index: number): boolean {
    return this.#taken[index] === 1;
  }

  take(start: number, end = start + 1): string[] {
    const lines = this.lines.slice(start, end);
    this.lines.fill('', start, end);
    this.#taken.fill(1, start, end);
    return lines;
  }

  /** Takes each line that matches, with those up to its end or the next such line. */
  takeBlocks(pattern: RegExp, ends: Ends, from = 0, to = this.lines.length): Block[] {
    const blocks: Block[] = [];
    for (let at = from; at < to; at++) {
      const head = pattern.exec(this.line(at));
      if (!head) continue;
      const goesOn = (index: number) =>
        !this.isTaken(index) &&
        !pattern.test(this.line(index)) &&
        !ends(this.line(index), head, index);
      let end = at + 1;
      while (end < to && goesOn(end)) end++;
      blocks.push({ head, at, body: this.take(at, end).slice(1) });
      at = end - 1;
    }
    return blocks;
  }

  takeLines(pattern: RegExp): Block[] {
    return this.takeBlocks(pattern, atOnce);
  }
}
