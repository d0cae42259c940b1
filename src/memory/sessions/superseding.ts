import type { Statement } from '../../protocol/sessions.ts';
import { CUE_WORDS, FORBIDS, FROM_NOW_ON, REPLACEMENT } from './cues.ts';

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
    const text = later.text.toLowerCase().replace(FROM_NOW_ON, '');
    const subject = subjectOf(text) || text;
    for (const key of [subject, subjectOf(REPLACEMENT.exec(text)?.[1] ?? '')]) {
      const earlier = bySubject.get(key);
      if (!earlier || (key !== subject && FORBIDS.test(earlier.text))) continue;
      bySubject.delete(key);
      onDrop(later, earlier);
    }
    bySubject.set(subject, later);
  }
  return [...bySubject.values()];
}

function subjectOf(text: string): string {
  return (text.match(WORD) ?? []).filter((word) => !CUES.has(word)).join(' ');
}
