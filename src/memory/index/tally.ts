import type { Outline } from '../blocks/outline.ts';

export function tallyOf(outlines: readonly Outline[]) {
  const languages: Record<string, number> = {};
  const tally = { files: outlines.length, lines: 0, blocks: 0, languages };
  for (const { language, blocks } of outlines) {
    languages[language] = (languages[language] ?? 0) + 1;
    tally.lines += blocks.findLast(({ depth }) => depth === 0)?.end ?? 0;
    tally.blocks += blocks.length;
  }
  return tally;
}
