import type { SearchHit } from '../../protocol/index-methods.ts';
import { clip } from '../../protocol/text.ts';
import type { Block } from '../blocks/outline.ts';
import type { Document } from '../ranking/document.ts';
import type { Source } from './sources.ts';

const SHOWN = { lines: 20, characters: 200 };

export function hitOf(
  { path, text, document }: Source & { document: Document },
  block: Block,
  score: number,
): SearchHit {
  const { start, end, name, kind, signature, summary } = block;
  const lines = text.split('\n', Math.min(end, start + SHOWN.lines - 1)).slice(start - 1);
  const shown = lines.map((line) => clip(line.replace(/\r$/, ''), SHOWN.characters)).join('\n');
  return {
    path,
    start_line: start,
    end_line: end,
    name,
    kind,
    signature,
    summary,
    file_summary: document.outline.summary,
    score,
    text: shown,
  };
}

/** The innermost block that holds a line. */
export function blockAround(blocks: readonly Block[], line: number): Block | undefined {
  return blocks.findLast(({ start, end }) => start <= line && line <= end);
}
