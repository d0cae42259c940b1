import { stripVTControlCharacters } from 'node:util';
import { clip } from '../../protocol/text.ts';
import { FAILURE_WORD } from './signs.ts';

/** Patterns see no more of a line, which bounds what any of them can cost. */
const LINE_CHARACTERS = 600;

/** What GitHub Actions and `gh`, GitLab, Azure, Jenkins and TeamCity put before each line. */
const STAMP =
  /^(?:[^\t]{1,100}\t[^\t]{1,200}\t)?\ufeff?\[?(?:\d{4}-\d\d-\d\d[T ])?\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?\]?(?: \d\d[OE]\+?)?(?:[ \t]|$)/;
/** What Docker's builder and Compose, and the task runners of monorepos, put there. */
const LABEL = /^(?:#\d+ \d+\.\d+|[\w.-]{1,80}[-_]\d+ +\||[\w@/.-]{1,80}:[a-z][\w:-]{0,40}:)(?: |$)/;

/** A log as a person would have seen it: no colours, and only the last state of a progress bar. */
export function logLines(raw: string): string[] {
  const lines = stripVTControlCharacters(raw.replace(/^\ufeff/, '')).split('\n');
  if (lines.at(-1) === '') lines.pop();
  return lines.map((line) => {
    if (!line.includes('\r')) return line;
    const visible = line.trimEnd();
    return visible.includes('\r')
      ? visible.slice(visible.lastIndexOf('\r') + 1)
      : line.replaceAll('\r', '');
  });
}

/** A long line keeps its start, and the first word of a failure if that comes later. */
export function shortened(line: string): string {
  if (line.length <= LINE_CHARACTERS) return line.trimEnd();
  const third = LINE_CHARACTERS / 3;
  const at = line.search(FAILURE_WORD);
  if (at < 2 * third) return clip(line, LINE_CHARACTERS);
  const rest = line.slice(at - third / 2, at + 2 * third).replace(/^[\udc00-\udfff]/, '');
  return clip(line, third) + clip(rest, 2 * third);
}

/** The lines as their program wrote them, if most have had something put before them. */
export function withoutPrefixes(lines: readonly string[]): readonly string[] {
  return [STAMP, LABEL].reduce((all, prefix) => {
    const count = all.reduce((sum, line) => sum + Number(prefix.test(line)), 0);
    if (count * 2 <= all.length) return all;
    // Jenkins leaves two spaces after its stamp.
    const bare = all.map((line) => line.replace(prefix, ''));
    const padded = bare.every((line, index) => line === all[index] || /^(?: |$)/.test(line));
    return padded ? bare.map((line) => line.replace(/^ /, '')) : bare;
  }, lines);
}
