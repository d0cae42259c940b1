import { describeDuration } from '../../client/figures.ts';
import { groupBy } from '../../protocol/groups.ts';
import type { Span, Trace } from '../../protocol/insight.ts';
import { hasFailed } from '../../protocol/spans.ts';
import { plural, shortId } from '../../protocol/text.ts';
import { padded } from '../columns.ts';

const LABEL_WIDTH = 20;
const CHILD_LANES = 16;
const MARKS = { agent: '─', model: '█', tool: '▒', wait: '?' };
const LEGEND = '█ model  ▒ tool  ─ in between  ? waiting  × failed';

type Drawn = Span & { kind: keyof typeof MARKS };

/** A lane for each agent and job, one for the server's own calls, and one for people. */
export function drawTimeline(trace: Trace, width: number, all: boolean): string[] {
  const cells = width - LABEL_WIDTH - 3;
  const children = trace.spans.filter(({ kind, parent_id }) => kind === 'task' && parent_id);
  // The attempts at one job share a lane.
  const jobs = new Map(children.map(({ task_id, job }) => [task_id, job ?? shortId(task_id)]));
  const drawn = trace.spans.filter((span): span is Drawn => span.kind in MARKS);
  const lanes = groupBy(drawn, ({ kind, agent, task_id }) => {
    if (!agent) return kind === 'wait' ? '(person)' : '(server)';
    return jobs.has(task_id) ? `${agent} ${jobs.get(task_id)}` : agent;
  });
  if (lanes.size === 0) return [];

  const lines: string[] = [];
  let childLanes = 0;
  for (const [label, spans] of lanes) {
    const ofChild = spans[0].agent && jobs.has(spans[0].task_id);
    if (ofChild && ++childLanes > CHILD_LANES && !all) continue;
    lines.push(`${padded(label, LABEL_WIDTH)} │${drawLane(spans, trace, cells)}│`);
  }
  const hidden = lanes.size - lines.length;
  const margin = ' '.repeat(LABEL_WIDTH + 1);
  return [
    `${margin}0${describeDuration(trace.duration_ms).padStart(cells + 1)}`,
    ...lines,
    ...(hidden > 0 ? [`and ${plural(hidden, 'more lane')}`] : []),
    LEGEND.padStart(width),
  ];
}

/** A cell shows a failure if one ended in it, and otherwise the call that fills most of it. */
function drawLane(spans: Drawn[], trace: Trace, cells: number): string {
  const scale = cells / Math.max(1, trace.duration_ms);
  const cellAt = (place: number) => Math.min(Math.max(Math.floor(place), 0), cells - 1);
  const shares = Array.from({ length: cells }, () => new Map([[' ', -1]]));
  const origin = Date.parse(trace.start);
  for (const span of spans) {
    const from = (Date.parse(span.start) - origin) * scale;
    const to = from + span.duration_ms * scale;
    const mark = MARKS[span.kind];
    const last = cellAt(Math.ceil(to) - 1);
    for (let cell = Math.min(cellAt(from), last); cell <= last; cell++) {
      const filled = Math.max(0, Math.min(to, cell + 1) - Math.max(from, cell));
      const share = span.kind === 'agent' ? -0.5 : (shares[cell]?.get(mark) ?? 0) + filled;
      shares[cell]?.set(mark, share);
    }
    if (hasFailed(span)) shares[last]?.set('×', Infinity);
  }
  return shares.map((marks) => [...marks].reduce((a, b) => (b[1] > a[1] ? b : a))[0]).join('');
}
