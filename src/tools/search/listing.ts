import { relative } from 'node:path';
import { clip, listed, plural } from '../../protocol/text.ts';
import { type Hit, MAX_HITS } from './exact.ts';

const LINE_CHARACTERS = 160;
const MAX_FILES_NAMED = 40;

const KEYWORD =
  /\b(?:function\*?|class|def|func(?: \([^()]*\))?|fn|fun|interface|type|struct|enum|trait|module|const|let|var|val|define) +/;
/** Some patterns hold the keyword themselves. */
const DEFINES = { before: new RegExp(`${KEYWORD.source}$`), at: new RegExp(`^${KEYWORD.source}`) };

/** The first `limit` hits by file, those that define a name first, and then where the others are. */
export function listHits(hits: readonly Hit[], limit: number, directory: string): string {
  const definitions = hits.filter(isDefinition);
  const files = new Map([...definitions, ...hits].map(({ real }) => [real, [] as Hit[]]));
  for (const hit of hits) files.get(hit.real)?.push(hit);
  const ranked = new Set([...definitions, ...[...files.values()].flat()]);
  const chosen = new Set([...ranked].slice(0, limit));

  const lines: string[] = [];
  const others: string[] = [];
  for (const [real, all] of files) {
    const path = relative(directory, real);
    const name = /[\r\n]/.test(path) ? JSON.stringify(path) : path;
    const shown = all.filter((hit) => chosen.has(hit));
    if (shown.length > 0) lines.push(name, ...shown.map((hit) => ` ${hit.line}: ${excerpt(hit)}`));
    if (shown.length < all.length) others.push(`${name} (${all.length - shown.length})`);
  }
  if (others.length > 0) {
    const count = `${hits.length === MAX_HITS ? 'At least ' : ''}${plural(hits.length - limit, 'more line')}`;
    lines.push(`[${count}, in: ${listed(others, ', ', MAX_FILES_NAMED)}]`);
  }
  return lines.join('\n');
}

function isDefinition({ before, after }: Hit): boolean {
  return DEFINES.before.test(before.slice(-LINE_CHARACTERS)) || DEFINES.at.test(after);
}

function excerpt({ before, after }: Hit): string {
  const lead = [...before.trimStart()];
  const half = LINE_CHARACTERS / 2;
  const isLong = lead.length > half && lead.length + after.length > LINE_CHARACTERS;
  const start = isLong ? ['…', ...lead.slice(-half)] : lead;
  return clip((start.join('') + after).trim(), LINE_CHARACTERS);
}
