import type { Folder } from '../../memory/index/open-indexes.ts';
import type { Lines } from '../../memory/matches.ts';
import type { FoundFile } from '../../memory/walk.ts';
import { AgencyError } from '../../protocol/errors.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import {
  type Area,
  type AreaIndex,
  anyIndex,
  areaOf,
  filesIn,
  homeIndex,
  type SearchContext,
} from './area.ts';
import { searchExactly } from './exact.ts';
import { isNamed, type Reading, readingOf } from './query.ts';
import { BadPattern } from './ripgrep.ts';

/** A name's definitions are looked for among so many of the best blocks. */
const CANDIDATES = 20;

export interface SearchRequest {
  query: string;
  /** Defaults to `home`. */
  scope?: string;
  /** Of ranked blocks. */
  limit: number;
  /** The folder whose index is asked first. */
  home: Folder;
}

/** Paths are named from the working folder. */
export interface Findings extends Lines {
  reading: Reading;
  /** Whether the lines hold the query itself, and do not just match it as a pattern. */
  asText: boolean;
  definitions: SearchHit[];
  /** The best blocks, other than the definitions. */
  ranked: SearchHit[];
  index?: AreaIndex;
}

/**
 * Finds the lines that hold a query or, if none does, match it; and the blocks that define a name or
 * answer a question. Lines can do without the index, so they wait for it only `patienceMs`.
 */
export async function search(
  { query, scope, limit, home }: SearchRequest,
  context: SearchContext,
  patienceMs?: number,
): Promise<Findings> {
  const reading = readingOf(query);
  const area = await areaOf(scope ?? home.real, context);
  let index = patienceMs
    ? await within(patienceMs, context, (hurried) => homeIndex(area, home, hurried))
    : await anyIndex(area, home, context);

  const rank = async (isWanted: boolean) =>
    isWanted ? index?.rank(query, reading.isName ? Math.max(limit, CANDIDATES) : limit) : undefined;
  const [lines, early] = await Promise.all([
    findLines(query, reading, area, index, context),
    rank(reading.isWords || reading.isName),
  ]);
  if (area.globs && reading.isText && lines.files + lines.large.length === 0) {
    throw new AgencyError('not_found', `No file matches ${scope}.`);
  }
  const isFound = lines.hits.length > 0;
  if (reading.isWords && !isFound) index ??= await anyIndex(area, home, context);

  const blocks = early ?? (await rank(!isFound && (reading.isWords || !reading.isPattern))) ?? [];
  const definitions = blocks.filter(
    ({ name, kind }) => reading.isName && kind !== 'section' && isNamed(name, query),
  );
  const ranked = blocks.filter((block) => !definitions.includes(block)).slice(0, limit);
  return { ...lines, reading, definitions, ranked, index };
}

async function findLines(
  source: string,
  { isText, isPattern, isWords }: Reading,
  area: Area,
  index: AreaIndex | undefined,
  context: SearchContext,
): Promise<Lines & { asText: boolean }> {
  if (!isText) return { hits: [], files: 0, large: [], asText: false };
  let files: FoundFile[] | undefined;
  const onDisk = async (literal: boolean) => {
    files ??= await filesIn(area, context);
    return searchExactly({ source, literal }, files, context.workspace, context.signal);
  };

  const lines = await (index ? index.lines(source) : onDisk(true));
  const asText = lines.hits.length > 0;
  if (asText || !isPattern) return { ...lines, asText };
  try {
    return { ...(await onDisk(false)), asText };
  } catch (error) {
    if (!(error instanceof BadPattern)) throw error;
    if (isWords) return { ...lines, asText };
    const cause = `No line holds that text, and it is no regular expression: ${error.message}`;
    throw new AgencyError('invalid', cause);
  }
}

/** Gives nothing if the work fails or takes longer. */
async function within<Result>(
  limitMs: number,
  context: SearchContext,
  work: (context: SearchContext) => Promise<Result>,
): Promise<Result | undefined> {
  const impatience = new AbortController();
  const timer = setTimeout(() => impatience.abort(), limitMs);
  try {
    return await work({ ...context, signal: AbortSignal.any([context.signal, impatience.signal]) });
  } catch {
    return context.signal.throwIfAborted() as undefined;
  } finally {
    clearTimeout(timer);
  }
}
