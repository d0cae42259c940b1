import { type Diff, parseDiff } from '../diffs.ts';
import { logLines, shortened, withoutPrefixes } from './log-lines.ts';
import { isFailure, showsFailedRun } from './signs.ts';

const SHORT = { lines: 150, characters: 8000 };

/** The lines that a digest's numbers stand for. */
export function readableLines(raw: string): string[] {
  return diffIn(raw)?.lines ?? logLines(raw);
}

/** Whether a text holds what a failed run printed. One that only speaks of failures does not. */
export function isFailureLog(raw: string): boolean {
  return (
    !diffIn(raw) &&
    withoutPrefixes(logLines(raw).filter(Boolean).map(shortened)).some(showsFailedRun)
  );
}

/** A log that holds a diff, such as that of a failed comparison, is still a log. */
export function diffIn(raw: string): Diff | undefined {
  const diff = parseDiff(raw);
  return diff && isShort(diff.foreign) && !diff.foreign.some(isFailure) ? diff : undefined;
}

export function isShort(lines: readonly string[]): boolean {
  return lines.length <= SHORT.lines && lines.join('\n').length <= SHORT.characters;
}
