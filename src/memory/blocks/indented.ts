import { type Definition, indentOf, type Kind, MAX_DEPTH, signatureOf } from './definition.ts';

/** How to find definitions in a file by its indentation alone. */
export interface Layout {
  /** Lines whose indentation says nothing, such as comments. */
  ignored: RegExp;
  /** A line that carries on the one before it at the same indentation, as a closing brace does. */
  carriesOn(line: string, head: string, previous: string): boolean;
  /** A line that belongs to the definition below it. */
  decorator?: RegExp;
  define(head: string): { kind: Kind; name: string } | undefined;
  /** Whether to look for more inside something of so many lines. `kind` is missing if it has no name. */
  opens(kind: Kind | undefined, length: number): boolean;
}

const MAX_HEAD = 300;

/** The definitions in the lines from `from` up to `to`. Each runs as far as deeper lines follow it. */
export function readIndented(
  lines: readonly string[],
  layout: Layout,
  [from, to] = [0, lines.length],
  depth = 0,
): Definition[] {
  const definitions: Definition[] = [];
  let decorated: number | undefined;
  for (let at = from; at < to; at++) {
    const head = lines[at]?.trim().slice(0, MAX_HEAD);
    if (!head || layout.ignored.test(head)) continue;
    const last = lastLineOf(lines, layout, at, to);
    const found = layout.define(lines[at + 1]?.trim() === '{' ? `${head} {` : head);
    const first = decorated ?? at;
    decorated = !found && layout.decorator?.test(head) ? first : undefined;
    const opens = last > at && depth < MAX_DEPTH && layout.opens(found?.kind, last - at + 1);
    const members = opens ? readIndented(lines, layout, [at + 1, last + 1], depth + 1) : [];
    if (found) definitions.push({ ...found, signature: signatureOf(head), first, last, members });
    else for (const member of members) definitions.push(member);
    at = last;
  }
  return definitions;
}

function lastLineOf(lines: readonly string[], layout: Layout, first: number, to: number): number {
  const head = lines[first] ?? '';
  const [own, start] = [indentOf(head), head.trimStart()];
  let last = first;
  for (let at = first + 1; at < to; at++) {
    const line = lines[at] ?? '';
    const indent = indentOf(line);
    const text = line.slice(indent, indent + MAX_HEAD);
    if (indent < 0 || layout.ignored.test(text)) continue;
    if (indent < own || (indent === own && !layout.carriesOn(text, start, lines[last] ?? '')))
      break;
    last = at;
  }
  return last;
}
