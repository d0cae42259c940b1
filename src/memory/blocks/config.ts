import { type Definition, signatureOf } from './definition.ts';
import { type Layout, readIndented } from './indented.ts';
import { withoutQuoted } from './quoted.ts';

/** Up to this length, a section is read as a whole. */
const SHORT_SECTION = 30;

const KEY = /^(?:- +)?(?:"([^"]+)"|'([^']+)'|([^\s"'#{[-][^:]*)) ?:(?: +(.*))?$/;

/** Keys name the sections, and an item of a list goes by the value of its first key. */
const KEYED: Layout = {
  ignored: /^(?:#|\/\/)/,
  carriesOn: (line, head) => /^[\]}]/.test(line) || (/^- /.test(line) && !head.startsWith('-')),
  define(head) {
    const [, double, single, bare, value] =
      KEY.exec(head.replace(/^("[^"]+":)(?=\S)/, '$1 ')) ?? [];
    const name = (head.startsWith('- ') && value) || (double ?? single ?? bare);
    return name ? { kind: 'section', name: name.trim() } : undefined;
  },
  opens: (kind, length) => kind === undefined || length > SHORT_SECTION,
};

/** YAML, and JSON that is laid out in lines. A key with one line is no section. */
export function readKeys(lines: readonly string[]): Definition[] {
  return withBodies(readIndented(lines, KEYED));
}

function withBodies(sections: Definition[]): Definition[] {
  return sections
    .filter(({ first, last }) => last > first)
    .map((section) => ({ ...section, members: withBodies(section.members) }));
}

/** TOML and INI. */
export function readTables(lines: readonly string[]): Definition[] {
  const tables: Definition[] = [];
  for (const [at, line] of withoutQuoted(lines).entries()) {
    const name = /^\[\[?([^[\],]+)\]\]?\s*(?:[#;]|$)/.exec(line)?.[1]?.trim();
    const current = tables.at(-1);
    if (name) {
      const signature = signatureOf(line);
      tables.push({ kind: 'section', name, signature, first: at, last: at, members: [] });
    } else if (current && /^\s*[^\s#;]/.test(line)) current.last = at;
  }
  return tables;
}
