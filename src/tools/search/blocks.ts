import type { LineHit } from '../../memory/matches.ts';
import { groupBy } from '../../protocol/groups.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import type { Output } from '../../protocol/methods.ts';
import type { SearchContext } from './area.ts';
import { type SearchRequest, search } from './hybrid.ts';
import { areTheAnswer, excerpt, holds, inOrder } from './lines.ts';

/** A search whose every finding is a block, in one list. */
export async function searchBlocks(
  request: SearchRequest,
  context: SearchContext,
): Promise<Output<'index.search'>> {
  const findings = await search(request, context);
  const { definitions, ranked, index, large } = findings;
  const lines = inOrder(findings);
  const around = lines.length > 0 && (await index?.blocksAround(lines, request.limit));
  const holders = around || lines.map(lineAsBlock);

  const linesByFile = groupBy(lines, ({ path }) => path);
  const linesIn = (block: SearchHit) =>
    linesByFile.get(block.path)?.filter((hit) => holds(block, hit)) ?? [];
  const isExact = areTheAnswer(findings) && !findings.reading.isTopic;
  // Many a variable is called by a plain word.
  const main = definitions.filter(({ kind }) => kind !== 'value');
  const byScore = [...definitions, ...ranked].sort((a, b) => b.score - a.score);
  const candidates = isExact
    ? [...definitions, ...ranked.filter((block) => linesIn(block).length > 0), ...holders]
    : [...main, ...byScore, ...holders];

  const places = groupBy(candidates, (hit) => `${hit.start_line} ${hit.end_line} ${hit.path}`);
  const best = [...places.values()].map(([first]) => first);
  // Words may also be answered by blocks that put it another way.
  const others = findings.reading.isWords ? ranked.filter((block) => !best.includes(block)) : [];
  const chosen = [...best, ...others].slice(0, request.limit);
  return {
    hits: chosen.map((block) => {
      const matches = linesIn(block).map((hit) => ({ line: hit.line, text: excerpt(hit) }));
      return matches.length > 0 ? { ...block, matches } : block;
    }),
    lines: lines.length,
    lines_shown: new Set(chosen.flatMap(linesIn)).size,
    // Where blocks answer a question, a file of data is not missed.
    too_large: isExact || chosen.length === 0 ? large : [],
  };
}

/** For a file that no index has. */
function lineAsBlock(hit: LineHit): SearchHit {
  const place = { path: hit.path, start_line: hit.line, end_line: hit.line };
  return {
    ...place,
    name: '',
    kind: 'text',
    signature: '',
    summary: '',
    file_summary: '',
    score: 0,
    text: excerpt(hit),
  };
}
