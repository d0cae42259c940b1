import type { LineHit } from '../../memory/matches.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import { clip } from '../../protocol/text.ts';
import type { Findings } from './hybrid.ts';

const LINE_CHARACTERS = 160;

const KEYWORD =
  /\b(?:function\*?|class|def|func(?: \([^()]*\))?|fn|fun|interface|type|struct|enum|trait|module|const|let|var|val|define) +/;
/** Some patterns hold the keyword themselves. */
const DEFINES = { before: new RegExp(`${KEYWORD.source}$`), at: new RegExp(`^${KEYWORD.source}`) };

/**
 * Lines that define something come first, and those that have a name only as part of a longer one
 * last. Among equals, the files of the best blocks go before the others.
 */
export function inOrder(
  { hits, reading, definitions, ranked }: Findings,
  query: string,
): LineHit[] {
  const isPart = ({ before, after }: LineHit) =>
    reading.isName && /[\w$]/.test(before.slice(-1) + after.charAt(query.length));
  const tierOf = (hit: LineHit) => (isPart(hit) ? 2 : 0) + (isDefinition(hit) ? 0 : 1);
  const files = new Set([...definitions, ...ranked, ...hits].map(({ path }) => path));
  const places = new Map([...files].map((path, place) => [path, place]));
  return hits
    .map((hit) => ({ hit, tier: tierOf(hit), place: places.get(hit.path) ?? 0 }))
    .sort((a, b) => a.tier - b.tier || a.place - b.place)
    .map(({ hit }) => hit);
}

export function holds(block: SearchHit, { path, line }: LineHit): boolean {
  return block.path === path && block.start_line <= line && line <= block.end_line;
}

export function isDefinition({ before, after }: LineHit): boolean {
  return DEFINES.before.test(before.slice(-LINE_CHARACTERS)) || DEFINES.at.test(after);
}

export function excerpt({ before, after }: LineHit): string {
  const lead = [...before.trimStart()];
  const half = LINE_CHARACTERS / 2;
  const isLong = lead.length > half && lead.length + after.length > LINE_CHARACTERS;
  const start = isLong ? ['…', ...lead.slice(-half)] : lead;
  return clip((start.join('') + after).trim(), LINE_CHARACTERS);
}
