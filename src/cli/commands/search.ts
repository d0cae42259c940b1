import { AgencyError } from '../../protocol/errors.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Output } from '../../protocol/methods.ts';
import { clip, listed, onOneLine, plural } from '../../protocol/text.ts';
import { type Context, currentFolder, report, wantsJson } from '../context.ts';
import { describeProgress, describeStatus } from '../index-status.ts';
import { wholeNumber } from '../options.ts';
import { readPipedInput } from '../piped-input.ts';
import { withProgress } from '../progress.ts';
import { say, sayJson } from '../terminal.ts';

const MATCHES_SHOWN = 3;
const EXAMPLES = `
Examples:
  agency search "where are retries scheduled"
  agency search parseConfig --scope 'src/**/*.ts'
  agency search 'TODO|FIXME' --limit 50
  agency search < issue.txt`;

interface SearchOptions {
  limit: number;
  scope?: string;
}

export function addSearchCommands(context: Context): void {
  const { program, client, env } = context;

  program
    .command('search')
    .description('find code in this folder by a question, a name, a text or a regular expression')
    .argument('[query...]', 'left out or "-", it is read from standard input')
    .option('--limit <count>', 'how many blocks to list', wholeNumber, 10)
    .option('--scope <path>', 'a folder, file or glob to search instead')
    // An issue's text may well start with a dash.
    .allowUnknownOption()
    .addHelpText('after', EXAMPLES)
    .action(async (words: string[], options: SearchOptions) => {
      const request = { ...options, query: await queryOf(words), directory: currentFolder(), env };
      const searching = client.call('index.search', request);
      const found = await (process.stderr.isTTY ? watched(searching) : searching);
      if (wantsJson(context)) sayJson(found.hits);
      else list(found, request.query);
    });

  program
    .command('index')
    .description("bring this folder's search index up to date, and say what it holds")
    .action(async () => {
      const building = client.call('index.build', { directory: currentFolder(), env });
      report(context, await watched(building), describeStatus);
    });

  function watched<Result>(work: Promise<Result>): Promise<Result> {
    const status = () => client.call('index.status', { directory: currentFolder(), env });
    return withProgress(work, async () => describeProgress(await status()));
  }
}

async function queryOf(words: string[]): Promise<string> {
  const option = words.find((word) => /^--?[a-z][\w-]*(=.*)?$/i.test(word));
  if (option && !process.argv.includes('--')) {
    const remedy = `To search for it, write: agency search -- ${option}`;
    throw new AgencyError('invalid', `There is no option ${option}. ${remedy}`);
  }
  const given = words.join(' ');
  const query = given && given !== '-' ? given : (await readPipedInput())?.trim();
  if (!query) throw new AgencyError('invalid', 'Say what to search for: agency search "QUERY"');
  return query;
}

function list(
  { hits, lines, lines_shown, too_large }: Output<'index.search'>,
  query: string,
): void {
  if (hits.length === 0) say('Nothing was found.');
  else if (lines === 0 && /^[\w$]+$/.test(query)) say('No line holds that. Nearest:', 'warning');
  for (const hit of hits) {
    say(`${onOneLine(hit.path)}:${hit.start_line}-${hit.end_line}  ${hit.name}`.trimEnd());
    for (const detail of detailsOf(hit)) say(`  ${detail}`, 'quiet');
  }
  if (lines > lines_shown) {
    const count = plural(lines - lines_shown, 'matching line');
    const isCut = lines === LIMITS.searchLines;
    say(
      isCut ? `Left out: at least ${count}. Give a --scope.` : `Left out: ${count}. Raise --limit.`,
      'warning',
    );
  }
  if (too_large.length > 0) say(`Too large to search: ${listed(too_large, ', ', 3)}`, 'quiet');
}

function detailsOf(hit: SearchHit): string[] {
  const { matches = [], signature, summary, file_summary, text } = hit;
  const lines = matches.map((match) => `${match.line}: ${match.text}`);
  if (lines.length > 0) return listed(lines, '\n', MATCHES_SHOWN).split('\n');
  const head = signature || (text.trim().split('\n')[0] ?? '');
  return [...new Set([head, signature ? summary : summary || file_summary])]
    .filter(Boolean)
    .map((line) => clip(line, 160));
}
