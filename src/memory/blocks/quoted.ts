import { indentOf } from './definition.ts';

const HEREDOC = /(?<!<)<<[-~]?(?: ?['"]|\\)?([A-Z_]+)\b/;
const TRIPLE_QUOTES = ['"""', "'''"];

/**
 * The same lines, with the text of heredocs and triple-quoted strings replaced by a mark that is
 * indented under their start. Such text may stand at any margin, and look like anything.
 */
export function withoutQuoted(lines: readonly string[]): string[] {
  const plain = [...lines];
  let open: { at: number; closes(line: string): boolean } | undefined;
  for (const [at, line] of lines.entries()) {
    if (!open) {
      const closes = closerFor(line);
      open = closes && { at, closes };
    } else if (open.closes(line)) {
      const margin = ' '.repeat(indentOf(lines[open.at] ?? '') + 1);
      plain.fill(`${margin}"`, open.at + 1, at + 1);
      open = undefined;
    }
  }
  return plain;
}

function closerFor(line: string): ((line: string) => boolean) | undefined {
  if (/^\s*(?:#|\/[/*]|\*)/.test(line)) return undefined;
  const tag = HEREDOC.exec(line)?.[1];
  if (tag) return (other) => other.trim() === tag;
  const quote = TRIPLE_QUOTES.find((mark) => line.split(mark).length % 2 === 0);
  return quote ? (other) => other.includes(quote) : undefined;
}
