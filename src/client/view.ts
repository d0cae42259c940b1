import { pathsOf } from '../protocol/changes.ts';
import type { EventOf, StreamItem, TaskEvent } from '../protocol/events.ts';
import { callsOf, textOf } from '../protocol/parts.ts';
import type { TaskRecord, TaskSpec } from '../protocol/task.ts';
import { grouped, headline, listed, shortId, untilTrusted } from '../protocol/text.ts';

export type Tone = 'plain' | 'quiet' | 'good' | 'warning' | 'bad';

/** What a person is shown next: more of an agent's words, or a line about what happened. */
export type Entry = { kind: 'words'; text: string } | Line;
type Line = { kind: 'line'; tone: Tone; text: string };

export interface View {
  /** The part of the reply under way that has been shown. */
  live: string;
  /** Whether the agent at work writes JSON, which is shown once the server has read it. */
  structured: boolean;
  steps: TaskSpec['pipeline']['steps'];
  /** The name of each child, by its id. */
  jobs: Readonly<Record<string, string>>;
  /** What the last item added. */
  added: Entry[];
  /** The words with which the last item ended an agent's turn. */
  answer?: string;
}

export const EMPTY_VIEW: View = { live: '', structured: false, steps: {}, jobs: {}, added: [] };

const line = (tone: Tone, text: string): Line => ({ kind: 'line', tone, text });
const words = (text: string): Entry[] => [{ kind: 'words', text }, line('plain', '')];

/** Turns a task's stream into what every client shows. */
export function foldView(view: View, item: StreamItem): View {
  return { ...view, added: [], answer: undefined, ...effectOf(item, view) };
}

function effectOf(item: StreamItem, { live, structured, steps, jobs }: View): Partial<View> {
  switch (item.type) {
    case 'task.created':
      return { steps: item.pipeline.steps, added: linesOf(item) };
    case 'task.progress':
      // A branch only chooses a way.
      return 'when' in (steps[item.step] ?? {}) ? {} : { added: linesOf(item) };
    case 'message.delta':
      if (structured) return {};
      return { live: live + item.text, added: [{ kind: 'words', text: item.text }] };
    case 'message.completed': {
      if (structured) return {};
      const whole = textOf(item.content);
      const answer = callsOf(item.content).length === 0 ? whole : undefined;
      return { live: '', added: words(unseenPart(whole, live)), answer };
    }
    case 'agent.prompted': {
      const repair = line(
        'warning',
        `  The ${item.agent}'s reply could not be used. Asking again.`,
      );
      return { structured: Boolean(item.format), added: item.repair ? [repair] : [] };
    }
    case 'step.finished':
      if (!item.format && !('parallel' in (steps[item.step] ?? {})))
        return { added: linesOf(item) };
      return { structured: false, added: words(item.summary), answer: item.summary };
    case 'child.started': {
      const { child_id, job, title } = item;
      const name = job ? `${job.id} (${job.agent})` : `Child task ${shortId(child_id)}`;
      const added = [line('plain', `  ${name} started${job ? '.' : `: ${headline(title, 120)}`}`)];
      return { jobs: { ...jobs, [child_id]: name }, added };
    }
    case 'child.waiting':
    case 'child.finished':
      return {
        added: [lineOfChild(item, jobs[item.child_id] ?? `Child task ${shortId(item.child_id)}`)],
      };
    default:
      return { live: item.type === 'model.failed' ? '' : live, added: linesOf(item) };
  }
}

/** Live text may have been missed in part. The stored reply makes up for that. */
function unseenPart(whole: string, live: string): string {
  if (whole.startsWith(live)) return whole.slice(live.length);
  return live.startsWith(whole) ? '' : `\n${whole}`;
}

function lineOfChild(event: EventOf<'child.waiting' | 'child.finished'>, name: string): Entry {
  if (event.type === 'child.waiting') return line('warning', `  ${name} waits for a person.`);
  const { status, contested, changed, summary } = event;
  const what = contested ? 'waits' : status;
  const files = changed.length > 0 ? ` [${listed(pathsOf(changed), ', ', 5)}]` : '';
  return line(
    status === 'succeeded' ? 'quiet' : 'warning',
    `  ${name} ${what}: ${headline(summary, 120)}${files}`,
  );
}

/** What is shown of an event that stands by itself. */
export function linesOf(event: TaskEvent): Line[] {
  switch (event.type) {
    case 'task.created': {
      const models = new Set(
        Object.values(event.agents).map(({ routes }) => routes[0]?.name ?? 'no model'),
      );
      const session =
        event.opens_session || event.parent_id ? [] : [`session ${shortId(event.session_id)}`];
      return [
        line(
          'quiet',
          [`Task ${shortId(event.task_id)}`, event.pipeline.id, ...models, ...session].join(' · '),
        ),
        ...(event.withheld ? [line('warning', untilTrusted(event.withheld))] : []),
        ...(event.remembered ?? []).map((note) =>
          line('plain', `Remembered for this project (see \`agency memory\`): ${note}`),
        ),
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
    case 'step.finished': {
      if (!event.verification || event.outcome !== 'failed') return [];
      const { detail, checks } = event.verification;
      const names = checks.flatMap(({ failing = [] }) => failing);
      return [line('bad', `  ${[detail, ...names].join('\n    ')}`)];
    }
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
    case 'history.folded': {
      const sizes = `from about ${grouped(event.tokens_before)} tokens to ${grouped(event.tokens_after)}`;
      return [line('quiet', `  Folded the ${event.agent}'s older steps, ${sizes}.`)];
    }
    case 'cache.consulted': {
      const { hit } = event;
      return hit
        ? [line('quiet', `Cached: the answer of task ${shortId(hit.task_id)}, from ${hit.time}.`)]
        : [];
    }
    case 'agent.waiting':
      return [line('quiet', `  Waiting until the ${event.agent} has room.`)];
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

export function verdictOf({ status, verification, summary, answered_by }: TaskRecord): {
  tone: Tone;
  text: string;
} {
  if (status === 'cancelled') return { tone: 'warning', text: summary ?? 'Cancelled.' };
  if (status === 'failed') return { tone: 'bad', text: `Failed: ${summary}` };
  if (answered_by === 'cache') return { tone: 'good', text: 'Done, from the cache.' };
  if (answered_by === 'index') {
    return {
      tone: 'warning',
      text: 'Answered from the index, with no model. `agency doctor` checks your models.',
    };
  }
  if (!verification) return { tone: 'good', text: 'Done.' };
  return verification.verified
    ? { tone: 'good', text: `Done and verified: ${verification.detail}` }
    : { tone: 'warning', text: `Done, but not verified: ${verification.detail}` };
}
