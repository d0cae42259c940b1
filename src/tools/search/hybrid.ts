import type { Answer } from '../../memory/index/catalogue.ts';
import type { Folder } from '../../memory/index/open-indexes.ts';
import type { Lines } from '../../memory/matches.ts';
import type { FoundFile } from '../../memory/walk.ts';
import { AgencyError } from '../../protocol/errors.ts';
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
import { type Reading, readingOf } from './query.ts';
import { BadPattern } from './ripgrep.ts';

export interface SearchRequest {
  query: string;
  /** Defaults to `home`. */
  scope?: string;
  /** Of ranked blocks. */
  limit: number;
  /** The folder whose index is asked first. */
  home: Folder;
}

interface Matches extends Lines {
  /** What the lines hold. Left out if they match the query as a pattern. */
  text?: string;
}

/** Paths are named from the working folder. */
export interface Findings extends Matches, Answer {
  reading: Reading;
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
    ? await inTime(patienceMs, context, (hurried) => homeIndex(area, home, hurried))
    : await anyIndex(area, home, context);

  const { name, isWords, isPattern } = reading;
  const rank = () =>
    index?.rank({
      text: query,
      limit,
      name,
      // Something is always nearest in meaning, even to a name that nothing resembles.
      byWordsAlone: !isWords && !reading.isTopic,
    });
  const linesWith = (text: string) => findLines(text, reading, area, index, context);
  let [lines, blocks] = await Promise.all([linesWith(query), name || isWords ? rank() : undefined]);
  if (area.globs && reading.isText && lines.files + lines.large.length === 0) {
    throw new AgencyError('not_found', `No file matches ${scope}.`);
  }
  if (lines.hits.length === 0 && (isWords || !isPattern)) {
    if (isWords) index ??= await anyIndex(area, home, context);
    blocks ??= await rank();
  }

  const { definitions = [], ranked = [] } = blocks ?? {};
  // A method is called on objects of any name.
  const member = definitions.length > 0 && !isWords && /\.([^.]+)$/.exec(name ?? '')?.[1];
  if (member) lines = await linesWith(member);
  return { ...lines, reading, definitions, ranked, index };
}

async function findLines(
  source: string,
  { isText, isPattern, isWords }: Reading,
  area: Area,
  index: AreaIndex | undefined,
  context: SearchContext,
): Promise<Matches> {
  if (!isText) return { hits: [], files: 0, large: [] };
  let files: FoundFile[] | undefined;
  const onDisk = async (literal: boolean) => {
    files ??= await filesIn(area, context);
    return searchExactly({ source, literal }, files, context.workspace, context.signal);
  };

  const lines = await (index ? index.lines(source) : onDisk(true));
  if (lines.hits.length > 0) return { ...lines, text: source };
  if (!isPattern) return lines;
  try {
    return await onDisk(false);
  } catch (error) {
    if (!(error instanceof BadPattern)) throw error;
    if (isWords) return lines;
    const cause = `No line holds that text, and it is no regular expression: ${error.message}`;
    throw new AgencyError('invalid', cause);
  }
}

/** Gives nothing if the work fails or takes longer. */
async function inTime<Result>(
  limitMs: number,
  context: SearchContext,
  work: (context: SearchContext) => Promise<Result>,
): Promise<Result | undefined> {
  const impatience = new AbortController();
  const timer = setTimeout(() => impatience.abort(), limitMs);
  try {
    return await work({ ...context, signal: AbortSignal.any([context.signal, impatience.signal]) });
  } catch {
    context.signal.throwIfAborted();
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}
