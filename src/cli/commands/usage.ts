import { describeCount, describeKnownCost, noteOnUnpriced } from '../../client/figures.ts';
import type { UsageReport } from '../../protocol/insight.ts';
import type { Params } from '../../protocol/methods.ts';
import { plural, shortId } from '../../protocol/text.ts';
import { screenWidth, shorten } from '../columns.ts';
import { type Context, report } from '../context.ts';
import { wholeNumber } from '../options.ts';

const HEADS = ['CALLS', 'INPUT', 'CACHED', 'SHARE', 'OUTPUT', 'COST'];

export function addUsageCommand(context: Context): void {
  context.program
    .command('usage')
    .description("show the team's model calls, tokens and cost")
    .option('--since <when>', 'a number of days, such as 7d, or a date (default: 30d)')
    .option('--by <what>', 'day, model, agent, user or task (default: day)')
    .option('--limit <count>', 'the most rows (default: 50)', wholeNumber)
    .action(async (options: Params<'usage.get'>) => {
      report(context, await context.client.call('usage.get', options), describeUsage);
    });
}

function describeUsage({ since, by, rows, total }: UsageReport): string {
  if (total.model_calls === 0) return `No model calls since ${since} (UTC).`;
  const figures = [HEADS, ...[...rows, total].map(figuresOf)];
  const widths = HEADS.map((_, column) =>
    Math.max(...figures.map((row) => row[column]?.length ?? 0)),
  );
  const names = [
    by.toUpperCase(),
    ...rows.map(({ key, title }) => (by === 'task' ? `${shortId(key)} ${title}` : key)),
    `Team total since ${since} (UTC)`,
  ];
  const lines = figures.map((row, index) => {
    const cells = row.map((cell, column) => cell.padStart(widths[column] ?? 0));
    return shorten([...cells, names[index]].join('  '), screenWidth());
  });
  const unlisted = rows.reduce((left, row) => left - row.model_calls, total.model_calls);
  const notes = [
    'SHARE is the part of all input that was read from a cache.',
    unlisted > 0 && `The total has ${plural(unlisted, 'call')} more than the rows. Raise --limit.`,
    noteOnUnpriced(total),
  ];
  return [...lines, '', ...notes.filter(Boolean)].join('\n');
}

function figuresOf(row: UsageReport['total']): string[] {
  return [
    describeCount(row.model_calls),
    describeCount(row.usage.input_tokens + row.usage.cache_write_tokens),
    describeCount(row.usage.cache_read_tokens),
    `${Math.round(100 * row.cache_share)}%`,
    describeCount(row.usage.output_tokens),
    describeKnownCost(row),
  ];
}
