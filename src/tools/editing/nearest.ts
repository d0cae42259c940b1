import { splitLines } from '../../memory/lines.ts';
import { clip } from '../../protocol/text.ts';

const MAX_LINES = 30;

const wordsOf = (line: string) => new Set(line.slice(0, 500).match(/[\p{L}\p{N}_]+|\S/gu));

/** The part of the file that is most like `old`, as a hint. It is never edited on that ground. */
export function nearestLines(file: string, old: string): string | undefined {
  const lines = splitLines(file);
  const wanted = splitLines(old).slice(0, MAX_LINES).map(wordsOf);
  const scores = new Float64Array(lines.length);

  for (const [index, line] of lines.entries()) {
    const words = wordsOf(line);
    for (const [offset, other] of wanted.slice(0, index + 1).entries()) {
      let shared = 0;
      for (const word of other) if (words.has(word)) shared++;
      const likeness = (2 * shared) / (words.size + other.size || 1);
      scores[index - offset] = (scores[index - offset] ?? 0) + likeness;
    }
  }
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  if (best < 0.4 * wanted.length) return undefined;

  const first = scores.indexOf(best);
  const shown = lines.slice(first, first + wanted.length).map((line) => clip(line, 500));
  return `The nearest is at line ${first + 1}:\n${shown.join('\n')}`;
}
