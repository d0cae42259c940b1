import { type LineHit, MAX_HITS } from '../../memory/matches.ts';
import { groupBy } from '../../protocol/groups.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import { clip, listed, onOneLine, plural } from '../../protocol/text.ts';
import type { ToolResult } from '../../protocol/tools.ts';
import type { Findings } from './hybrid.ts';
import { areTheAnswer, excerpt, holds, inOrder } from './lines.ts';

export const LIMIT = { blocks: 8, lines: 15, most: 300 };
/** Of what comes beside what was asked for. */
const FEW = { blocks: 3, lines: 3 };
const MAX_DEFINITIONS = 5;
const MAX_FILES_NAMED = 8;
const MAX_RECORDED = 5;
const DETAIL_CHARACTERS = 120;

type Listing = Pick<ToolResult, 'output' | 'hits'>;

/** What a model is told: the answer first, and a little of what else the query may have meant. */
export function listFindings(findings: Findings, query: string, limit?: number): Listing {
  const { reading, hits, text, files, ranked, large } = findings;
  const definitions = findings.definitions.slice(0, Math.min(limit ?? Infinity, MAX_DEFINITIONS));
  const isExact = definitions.length > 0 || areTheAnswer(findings);
  const room = limit ?? (isExact || ranked.length === 0 ? LIMIT.lines : FEW.lines);
  const lines = inOrder(findings).filter((hit) => !definitions.some((each) => isHeadOf(each, hit)));
  const shown = lines.slice(0, room);

  const isAbsent = !isExact && hits.length === 0 && !(reading.isWords && ranked.length > 0);
  const blocks = isExact ? [] : ranked.slice(0, isAbsent ? FEW.blocks : undefined);
  const output = [
    isAbsent && (reading.isText ? `No match in ${plural(files, 'file')}.` : 'No match.'),
    isAbsent && blocks.length > 0 && 'Nearest:',
    ...definitions.map((block) => describe(block, [block.signature, block.summary])),
    ...blocks.map((block) => describe(block, [block.summary || gistOf(block, query)])),
    ...listLines(shown),
    lines.length > room && listOthers(lines, room, hits.length === MAX_HITS),
    text && reading.isPattern && '[Found as text. Inside (?:…) it is a regular expression.]',
    large.length > 0 && (isExact || isAbsent) && `[Too large to search: ${listed(large, ', ', 3)}]`,
  ];
  const places = [...definitions, ...blocks, ...shown.map(asPlace)]
    .slice(0, MAX_RECORDED)
    .map(({ path, start_line, end_line, name }) => ({ path, start_line, end_line, name }));
  return { output: output.filter(Boolean).join('\n'), hits: places };
}

/** Whether the line says no more than the signature that is shown anyway. */
function isHeadOf(block: SearchHit, hit: LineHit): boolean {
  return holds(block, hit) && block.signature.includes(excerpt(hit).replace(/[\s{}:;]{1,9}$/, ''));
}

function describe({ path, start_line, end_line, name }: SearchHit, details: string[]): string {
  const detail = details.filter(Boolean).map((text) => clip(text, DETAIL_CHARACTERS));
  const head = `${onOneLine(path)}:${start_line}-${end_line} ${name}`.trimEnd();
  return [head, ...detail].join(' | ');
}

/** For a block with no summary: its signature, or else its line with most of the query's words. */
function gistOf({ kind, signature, text }: SearchHit, query: string): string {
  if (signature && kind !== 'section') return signature;
  const words = [...new Set(query.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu))].slice(0, 50);
  const shared = (line: string) => words.filter((word) => line.toLowerCase().includes(word)).length;
  const lines = text.split('\n').map((line) => line.trim());
  return lines.filter(Boolean).sort((a, b) => shared(b) - shared(a))[0] ?? '';
}

function listLines(hits: readonly LineHit[]): string[] {
  return [...groupBy(hits, ({ path }) => path)].flatMap(([path, own]) => [
    onOneLine(path),
    ...own.sort((a, b) => a.line - b.line).map((hit) => ` ${hit.line}: ${excerpt(hit)}`),
  ]);
}

function listOthers(lines: readonly LineHit[], limit: number, isCut: boolean): string {
  const others = [...groupBy(lines.slice(limit), ({ path }) => path)];
  const files = others.map(([path, { length }]) => `${onOneLine(path)} (${length})`);
  const count = `${isCut ? 'At least ' : ''}${plural(lines.length - limit, 'more line')}`;
  const remedy =
    lines.length > LIMIT.most
      ? `Narrow the scope: limit goes up to ${LIMIT.most}`
      : `limit: ${lines.length} shows all`;
  return `[${count}, in: ${listed(files, ', ', Math.max(MAX_FILES_NAMED, limit >> 2))}. ${remedy}.]`;
}

function asPlace({ path, line }: LineHit) {
  return { path, start_line: line, end_line: line, name: '' };
}
