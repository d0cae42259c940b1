import type { LineHit } from '../../memory/matches.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import { clip } from '../../protocol/text.ts';
import type { Findings } from './hybrid.ts';
import { KEYWORD } from './query.ts';

const LINE_CHARACTERS = 160;

/** Fewer words than this often stand side by side by chance. */
const QUOTATION_WORDS = 4;

const PROSE = {
  file: /\.(?:mdx?|rst|txt|adoc)$/i,
  line: /^\s*(?:#[\s:]|\/[/*]|\*\s|""")|`[~.\w]{0,80}$/,
};
/** Some patterns hold the keyword themselves. */
const DEFINES = { before: new RegExp(`${KEYWORD.source}$`), at: new RegExp(`^${KEYWORD.source}`) };

/**
 * Definitions come first, then other code, then comments and documents, and last the lines that have
 * a name only as part of a longer one. Among equals, a dotted name as it was written goes
 * first, and then the files of the best blocks.
 */
export function inOrder({ hits, text = '', reading, definitions, ranked }: Findings): LineHit[] {
  const isPart = ({ before, after }: LineHit) =>
    reading.name &&
    /[\w$]/.test(before.slice(-1) + (/\w$/.test(text) ? after.charAt(text.length) : ''));
  const tierOf = (hit: LineHit) => {
    if (isPart(hit)) return 3;
    if (PROSE.file.test(hit.path) || PROSE.line.test(hit.before)) return 2;
    return isDefinition(hit) ? 0 : 1;
  };
  const isShort = ({ before, after }: LineHit) =>
    Number(!(before + after).includes(reading.name ?? ''));
  const files = new Set([...definitions, ...ranked, ...hits].map(({ path }) => path));
  const places = new Map([...files].map((path, place) => [path, place]));
  return hits
    .map((hit) => ({
      hit,
      tier: tierOf(hit),
      short: isShort(hit),
      place: places.get(hit.path) ?? 0,
    }))
    .sort((a, b) => a.tier - b.tier || a.short - b.short || a.place - b.place)
    .map(({ hit }) => hit);
}

/** Whether the matching lines are what was asked for, and not just lines that touch on a topic. */
export function areTheAnswer({ hits, text, reading, definitions }: Findings): boolean {
  if (hits.length === 0) return false;
  if (!reading.isWords || definitions.length > 0 || hits.some(isDefinition)) return true;
  const isStatement = ({ path, before, after }: LineHit) =>
    !PROSE.file.test(path) && (before + after).trim().replace(/;$/, '') === text;
  return hits.some(isStatement) || (text ?? '').split(/\s+/).length >= QUOTATION_WORDS;
}

export function holds(block: SearchHit, { path, line }: LineHit): boolean {
  return block.path === path && block.start_line <= line && line <= block.end_line;
}

function isDefinition({ before, after }: LineHit): boolean {
  return DEFINES.before.test(before.slice(-LINE_CHARACTERS)) || DEFINES.at.test(after);
}

export function excerpt({ before, after }: LineHit): string {
  const lead = [...before.trimStart()];
  const half = LINE_CHARACTERS / 2;
  const isLong = lead.length > half && lead.length + after.length > LINE_CHARACTERS;
  const start = isLong ? ['…', ...lead.slice(-half)] : lead;
  return clip((start.join('') + after).trim(), LINE_CHARACTERS);
}
