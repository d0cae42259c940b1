import { EXCEPTION } from './signs.ts';

const OPENING_LINES = 4;
const CHANGE = /^\s*[-+] /;
/** That of a diff, which says which side is which. */
const LEGEND = /^\s*[-+] (?:actual|expected|received)\b/i;

/** At most `limit` lines of a message. What tells most may stand anywhere in it, as in a long diff. */
export function gistOf(message: readonly string[], limit: number): readonly string[] {
  if (message.length <= limit) return message;
  const isChange = (index: number) => CHANGE.test(message[index] ?? '');
  const rankOf = (line: string, index: number) => {
    if (index === 0) return 0;
    if (EXCEPTION.test(line.trim())) return 1;
    if (isChange(index)) return LEGEND.test(line) && limit <= OPENING_LINES ? 3 : 2;
    if (index < OPENING_LINES) return limit > OPENING_LINES ? 1 : 3;
    if (isChange(index - 1) || isChange(index + 1)) return 4;
    return index >= message.length - OPENING_LINES ? 5 : 6;
  };
  // The unchanged lines of a diff say nothing.
  const lowest = message.some((_, index) => isChange(index)) ? 4 : 6;
  const kept = new Set(
    message
      .map((line, index) => ({ index, rank: rankOf(line, index) }))
      .filter(({ rank }) => rank <= lowest)
      .sort((a, b) => a.rank - b.rank)
      .slice(0, limit)
      .map(({ index }) => index),
  );
  return message.flatMap((line, index) => {
    if (!kept.has(index)) return [];
    return index === 0 || kept.has(index - 1) ? line : ['…', line];
  });
}
