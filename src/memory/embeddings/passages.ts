import { clip } from '../../protocol/text.ts';
import type { Outline } from '../blocks/outline.ts';
import { splitLines } from '../lines.ts';

const LABEL_CHARACTERS = 200;
/** More than this ranks no better, and overflows the windows of small models. */
const BODY_CHARACTERS = 1000;
const QUERY_CHARACTERS = 4000;

/** A text to embed. Its labels say in a few words what it is, and a long body would drown them. */
export interface Passage {
  labels: string[];
  body: string;
}

/** One for each block, in order. A block's body leaves out the blocks that it holds. */
export function passagesOf(path: string, text: string, { blocks }: Outline): Passage[] {
  const lines = splitLines(text);
  const owners = new Int32Array(lines.length).fill(-1);
  for (const [index, { start, end }] of blocks.entries()) owners.fill(index, start - 1, end);

  const bodies = blocks.map(() => '');
  for (const [number, owner] of owners.entries()) {
    const body = bodies[owner];
    if (body === undefined || body.length >= BODY_CHARACTERS) continue;
    const line = lines[number]?.trim();
    if (line) bodies[owner] = clip(body ? `${body}\n${line}` : line, BODY_CHARACTERS);
  }

  const place = path
    .replace(/\.\w+$/, '')
    .split('/')
    .slice(-2)
    .join('/');
  return blocks.map(({ name, signature, summary }, index) => ({
    labels: [place, name, signature, summary]
      .filter(Boolean)
      .map((label) => clip(label, LABEL_CHARACTERS)),
    body: bodies[index] ?? '',
  }));
}

export function queryPassage(text: string): Passage {
  return { labels: [], body: clip(text, QUERY_CHARACTERS) };
}
