import type { EventOf, StreamItem, TaskEvent } from '../protocol/events.ts';
import type { Usage } from '../protocol/models.ts';
import { textOf } from '../protocol/parts.ts';
import type { TaskRecord } from '../protocol/task.ts';
import { grouped, headline, plural, shortId, untilTrusted } from '../protocol/text.ts';

export type Tone = 'plain' | 'quiet' | 'good' | 'warning' | 'bad';

/** What a person is shown next: more of an agent's words, or a line about what happened. */
export type Entry = { kind: 'words'; text: string } | { kind: 'line'; tone: Tone; text: string };

export interface View {
  /** The part of the reply under way that has been shown. */
  live: string;
  /** What the last item added. */
  added: Entry[];
}

export const EMPTY_VIEW: View = { live: '', added: [] };

const line = (tone: Tone, text: string): Entry => ({ kind: 'line', tone, text });

/** Turns a task's stream into what every client shows. */
export function foldView({ live }: View, item: StreamItem): View {
  if (item.type === 'message.delta') {
    return { live: live + item.text, added: [{ kind: 'words', text: item.text }] };
  }
  if (item.type === 'message.completed') {
    // Live text may have been missed in part. The stored reply makes up for that.
    const whole = textOf(item.content);
    const shown = whole.startsWith(live)
      ? live.length
      : live.startsWith(whole)
        ? whole.length
        : undefined;
    const text = shown === undefined ? `\n${whole}` : whole.slice(shown);
    return { live: '', added: [{ kind: 'words', text }, line('plain', '')] };
  }
  return { live: item.type === 'model.failed' ? '' : live, added: linesOf(item) };
}

function linesOf(event: TaskEvent): Entry[] {
  switch (event.type) {
    case 'task.created': {
      const models = new Set(Object.values(event.agents).map(({ routes }) => routes[0]?.name));
      return [
        line('quiet', [`Task ${shortId(event.task_id)}`, event.pipeline.id, ...models].join(' · ')),
        ...(event.withheld ? [line('warning', untilTrusted(event.withheld))] : []),
      ];
    }
    case 'task.progress':
      return [line('quiet', `── ${event.step}${event.round > 1 ? `, round ${event.round}` : ''}`)];
    case 'tool.waiting':
      return [line('quiet', '  Waiting for another task to let go of the files.')];
    case 'tool.started':
      return [line('plain', `  ${headline(event.title, 160)}`)];
    case 'tool.executed':
      return event.status === 'ok' ? [] : [line('warning', `    ${faultOf(event)}`)];
    case 'step.finished':
      return event.outcome === 'failed' ? [line('bad', `  ${event.verification?.detail}`)] : [];
    case 'model.failed': {
      if (!event.retry_at) return [];
      const wait = Math.round((Date.parse(event.retry_at) - Date.parse(event.time)) / 1000);
      return [
        line(
          'warning',
          `${event.model}: ${event.error}\n  Retrying ${wait > 0 ? `in ${wait} s` : 'now'}.`,
        ),
      ];
    }
    case 'human.approval.required':
      return [line('warning', 'Waiting for a person.')];
    case 'human.approval.resolved':
      return [
        line('quiet', `${event.decision === 'approved' ? 'Approved' : 'Rejected'} by ${event.by}.`),
      ];
    case 'child.started':
      return [line('quiet', `Child task ${shortId(event.child_id)} started.`)];
    case 'child.waiting':
      return [line('warning', `Child task ${shortId(event.child_id)} waits for a person.`)];
    case 'child.finished':
      return [line('quiet', `Child task ${shortId(event.child_id)} ${event.status}.`)];
    default:
      return [];
  }
}

/** A command's result ends with how it went. Any other begins with that. */
function faultOf({ tool, status, output }: EventOf<'tool.executed'>): string {
  const lines = output.split('\n');
  const ran = tool === 'run_command' && status !== 'refused';
  return headline((ran ? lines.at(-1) : lines[0]) ?? '', 200);
}

export function verdictOf({ status, verification, summary }: TaskRecord): {
  tone: Tone;
  text: string;
} {
  if (status === 'cancelled') return { tone: 'warning', text: summary ?? 'Cancelled.' };
  if (status === 'failed') return { tone: 'bad', text: `Failed: ${summary}` };
  if (!verification) return { tone: 'good', text: 'Done.' };
  return verification.verified
    ? { tone: 'good', text: `Done and verified: ${verification.detail}` }
    : { tone: 'warning', text: `Done, but not verified: ${verification.detail}` };
}

export function describeCost({ cost_usd }: Usage): string {
  if (cost_usd === null) return 'unknown';
  return `$${cost_usd.toFixed(cost_usd > 0 && cost_usd < 1 ? 4 : 2)}`;
}

export function describeSpend({ model_calls, usage }: TaskRecord): string {
  const input = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
  const cached = usage.cache_read_tokens > 0 ? ` (${grouped(usage.cache_read_tokens)} cached)` : '';
  const counted = `${plural(input, 'token')} in${cached}, ${grouped(usage.output_tokens)} out`;
  const tokens = input === 0 && model_calls > 0 ? 'tokens not reported' : counted;
  return `${plural(model_calls, 'model call')} · ${tokens} · cost ${describeCost(usage)}`;
}
