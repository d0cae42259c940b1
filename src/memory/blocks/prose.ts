import { headline } from '../../protocol/text.ts';
import { firstSentence } from './comments.ts';
import { type Definition, MAX_DEPTH } from './definition.ts';

interface Heading {
  level: number;
  title: string;
  first: number;
  /** The line after the heading and its underline. */
  body: number;
}

export function readMarkdown(lines: readonly string[]): Definition[] {
  const headings: Heading[] = [];
  const afterFrontMatter = lines[0] === '---' ? lines.indexOf('---', 1) + 1 : 0;
  let fence: string | undefined;
  let commented = false;
  for (let at = afterFrontMatter; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const [, marks, info] = /^\s*(`{3,}(?!`)|~{3,}(?!~))([^`]*)$/.exec(line) ?? [];
    if (fence) {
      if (marks?.startsWith(fence) && !info?.trim()) fence = undefined;
      continue;
    }
    if (commented || line.startsWith('<!--')) {
      commented = !line.includes('-->');
      continue;
    }
    fence = marks;
    const level = /^ {0,3}(#{1,6})\s+\S/.exec(line)?.[1]?.length;
    const underline = /^(?:={2,}|-{2,})\s*$/.test(lines[at + 1] ?? '') && lines[at + 1];
    if (level) {
      const title = headline(line, 200).replace(/^#+ | #+$| ?\{ ?#[^{}]*\}$/g, '');
      headings.push({ level, title, first: at, body: at + 1 });
    } else if (underline && !fence && /^[^\s|>*-]/.test(line) && !lines[at - 1]?.trim()) {
      headings.push({ level: underline[0] === '=' ? 1 : 2, title: line, first: at, body: at + 2 });
    }
  }
  return sectionsOf(lines, headings);
}

/** A heading's level is the order in which its kind of underline first appears. */
export function readRestructured(lines: readonly string[]): Definition[] {
  const headings: Heading[] = [];
  const styles: string[] = [];
  for (const [at, title] of lines.entries()) {
    const rule = lines[at + 1]?.trimEnd() ?? '';
    const mark = /^[=\-~^"'`#*+]{3}/.test(rule) ? rule.charAt(0) : '';
    if (!mark || rule !== mark.repeat(rule.length) || !/[\p{L}\p{N}]/u.test(title)) continue;
    const overlined = lines[at - 1]?.trimEnd() === rule;
    if (!overlined && (lines[at - 1]?.trim() || /^\s/.test(title))) continue;
    const style = overlined ? mark + mark : mark;
    const level = styles.indexOf(style) + 1 || styles.push(style);
    headings.push({ level, title, first: overlined ? at - 1 : at, body: at + 2 });
  }
  return sectionsOf(lines, headings);
}

/** Markup that is no prose: badges, HTML, tables, directives, fields and quotes. */
const NOT_PROSE = /^(?:\s|\[?!\[|<|\||\.\. |:|>|\/\/\/)/;

function sectionsOf(lines: readonly string[], headings: readonly Heading[]): Definition[] {
  const sections: Definition[] = [];
  const open: { level: number; section: Definition }[] = [];
  for (const [index, { level, title, first, body }] of headings.entries()) {
    while ((open.at(-1)?.level ?? 0) >= level || open.length >= MAX_DEPTH) open.pop();
    const next = headings[index + 1]?.first ?? lines.length;
    const opening = lines.slice(body, Math.min(next, body + 20));
    const code = opening.findIndex((line) => /^(?:```|~~~)/.test(line));
    const prose = opening.slice(0, code < 0 ? undefined : code);
    const name = headline(title, 120);
    const section: Definition = {
      kind: 'section',
      name,
      signature: `${'#'.repeat(level)} ${name}`,
      summary: firstSentence(
        prose.map((line) => (NOT_PROSE.test(line) ? '' : line.replaceAll('**', ''))),
      ),
      first,
      last: first,
      members: [],
    };
    (open.at(-1)?.section.members ?? sections).push(section);
    open.push({ level, section });
    for (const holder of open) holder.section.last = next - 1;
  }
  return sections;
}
