import type { Outline } from '../blocks/outline.ts';
import { splitLines } from '../lines.ts';

/** All that ranking needs of one file. It is plain data, so any thread can make it and store it. */
export interface Document {
  /** Relative to the project's root. */
  path: string;
  outline: Outline;
  /** Of each block. */
  words: string[][];
}

export function documentOf(path: string, text: string, outline: Outline): Document {
  const lines = splitLines(text.toLowerCase());
  const words = outline.blocks.map(
    ({ start, end }) => String(lines.slice(start - 1, end)).match(/\w+/g) ?? [],
  );
  return { path, outline, words };
}
