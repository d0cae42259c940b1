import { splitLines } from '../lines.ts';

/** A function, class, method, or section of a document or of config. */
export interface Block {
  /** `text` is what lies between the others, or a stretch of a file with no known structure. */
  kind: 'function' | 'method' | 'class' | 'type' | 'module' | 'value' | 'section' | 'text';
  /** With the names of what holds it, joined by dots. Empty for `text`. */
  name: string;
  /** Its head, on one line. */
  signature: string;
  /** The first sentence of its doc comment. */
  summary: string;
  /** From 1, both included, with its doc comment and decorators. */
  start: number;
  end: number;
  /** How many blocks hold it. */
  depth: number;
}

/** Blocks are in the file's order, each before those that it holds, and cover every line with text. */
export interface Outline {
  language: string;
  summary: string;
  blocks: Block[];
}

const PLAIN_LINES = 40;

/** Parses in the calling thread. */
export async function outlineOf(_path: string, text: string): Promise<Outline> {
  const { length } = splitLines(text);
  const blocks = Array.from({ length: Math.ceil(length / PLAIN_LINES) }, (_, index): Block => {
    const [start, end] = [index * PLAIN_LINES + 1, Math.min(length, (index + 1) * PLAIN_LINES)];
    return { kind: 'text', name: '', signature: '', summary: '', start, end, depth: 0 };
  });
  return { language: 'text', summary: '', blocks };
}
