import { describeDuration, describeSpend, noteOnUnpriced } from '../../client/figures.ts';
import type { Trace } from '../../protocol/insight.ts';
import { grouped, headline, shortId } from '../../protocol/text.ts';
import { screenWidth, shorten, wrap } from '../columns.ts';
import { type Context, wantsJson } from '../context.ts';
import { id } from '../options.ts';
import { say, sayJson } from '../terminal.ts';
import { outlineOf } from '../trace/outline.ts';
import { drawTimeline } from '../trace/timeline.ts';
import { drawTree } from '../trace/tree.ts';

export function addTraceCommand(context: Context): void {
  context.program
    .command('trace')
    .description("show a task's whole tree, with times, tokens and retries, and its timeline")
    .argument('<id>', "any task's id or the trace's, or the start of it", id)
    .option('--all', 'every span and lane, with inputs and outputs')
    .action(async (task_id: string, { all = false }: { all?: boolean }) => {
      const trace = await context.client.call('task.trace', { task_id, call_texts: all });
      if (wantsJson(context)) sayJson(trace);
      else print(trace, all);
    });
}

function print(trace: Trace, all: boolean): void {
  const width = screenWidth();
  say(shorten(trace.title, width));
  say(`${wrap(summaryOf(trace), width).join('\n')}\n`, 'quiet');

  const rows = outlineOf(trace.spans, all);
  for (const { text, tone } of drawTree(rows, width, all)) say(text, tone);
  const timeline = drawTimeline(trace, width, all);
  if (timeline.length > 0) say(`\n${timeline.join('\n')}`);

  const root = trace.spans.find(({ task_id }) => task_id === trace.task_id);
  const folded =
    rows.length < trace.spans.length
      ? `All ${grouped(trace.spans.length)} spans, with their`
      : 'With';
  const notes = [
    trace.status === 'failed' && `Failed: ${headline(root?.output ?? '', 300)}`,
    noteOnUnpriced(trace.spend),
    !all && `${folded} inputs and outputs: agency trace ${shortId(trace.task_id)} --all`,
  ].filter(Boolean);
  if (notes.length > 0) say(`\n${wrap(notes.join('\n'), width).join('\n')}`, 'quiet');
}

function summaryOf({ trace_id, status, duration_ms, spend, retries }: Trace): string {
  const again = retries > 0 ? ` · ${grouped(retries)} ${retries === 1 ? 'retry' : 'retries'}` : '';
  return `Trace ${trace_id} · ${status} · ${describeDuration(duration_ms)}${again}\n${describeSpend(spend)}`;
}
