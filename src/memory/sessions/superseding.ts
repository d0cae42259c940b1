import type { Statement } from '../../protocol/sessions.ts';
import { CUE_WORDS, FORBIDS, REPLACES } from './cues.ts';

const WORD = /\p{sc=Han}|[^\s\p{sc=Han},;:!?'’"`()，。；：！]+(?<!\.)/gu;
const CUES = new Set(CUE_WORDS.match(WORD));

/**
 * Drops a statement that a later one repeats, reverses or replaces. To drop one wrongly would lose
 * it, so in doubt both stay, and agents are told that the later one wins.
 */
export function withoutSuperseded(
  statements: readonly Statement[],
  onDrop: (later: Statement, earlier: Statement) => void = () => {},
): Statement[] {
  const bySubject = new Map<string, Statement>();
  for (const later of statements) {
    const words = (later.text.toLowerCase().match(WORD) ?? []).filter((word) => !CUES.has(word));
    const subject = words.join(' ') || later.text;
    const replaced = REPLACES.test(later.text) ? subjectsReplacedBy(words) : [];
    for (const key of [subject, ...replaced]) {
      const earlier = bySubject.get(key);
      if (!earlier || (key !== subject && FORBIDS.test(earlier.text))) continue;
      bySubject.delete(key);
      onDrop(later, earlier);
    }
    bySubject.set(subject, later);
  }
  return [...bySubject.values()];
}

/** "Indent with spaces instead of tabs" replaces "indent with tabs": it has just one word more. */
function subjectsReplacedBy(words: readonly string[]): string[] {
  return words.map((_, at) => words.toSpliced(at, 1).join(' '));
}
