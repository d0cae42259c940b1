import { linesOf } from '../client/view.ts';
import type { TaskEvent } from '../protocol/events.ts';
import type { LogEntry, Snapshot, SnapshotFiles } from '../protocol/snapshot-methods.ts';
import { grouped, headline, shortId } from '../protocol/text.ts';
import { table } from './terminal.ts';

const WIDTH = 120;

type Rows = Record<string, string | false | undefined>;

/** Leaves out the rows that have nothing to say. */
export function describeRows(rows: Rows): string {
  return table(Object.entries(rows).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** What has happened so far. */
export function pastRows({
  plan,
  outcomes,
  decisions,
  earlier,
  last_words,
  summary,
}: Snapshot): Rows {
  const after = (count: number, rows: string[][]) =>
    [count > 0 && `(after ${grouped(count)} earlier)`, table(rows)].filter(Boolean).join('\n');
  return {
    Plan: table(plan.map(({ id, status, goal }) => [id, status, headline(goal, WIDTH)])),
    Steps: after(
      earlier.outcomes,
      outcomes.map(({ step, round, outcome, summary }) => {
        return [round > 1 ? `${step}, round ${round}` : step, outcome, headline(summary, WIDTH)];
      }),
    ),
    Decided: after(
      earlier.decisions,
      decisions.map(({ decision, by, title, note }) => {
        return [
          `${decision} by ${by}`,
          headline(title, WIDTH) + (note ? ` ("${headline(note, WIDTH)}")` : ''),
        ];
      }),
    ),
    'Last said': summary === undefined && last_words,
  };
}

/** What a task is doing now. An agent's turn is the least that can be said. */
export function describeActivity({ under_way, approval }: Snapshot): string {
  const doing = (event: TaskEvent) => {
    if (event.type === 'child.started')
      return `${event.job?.id ?? 'child'} (${shortId(event.child_id)}): ${headline(event.title, WIDTH)}`;
    if (event.type === 'agent.prompted')
      return under_way.length > 1 || approval ? [] : `The ${event.agent} is at work.`;
    return linesOf(event).map(({ text }) => text.trim());
  };
  return under_way.flatMap(doing).join('\n');
}

export function describeFiles({ changed, read, hits }: SnapshotFiles, taskId: string): string {
  const found = hits.map(({ path, start_line, end_line, name }) => [
    `${path}:${start_line}-${end_line}`,
    name ?? '',
  ]);
  const rows = describeRows({
    Changed: table(changed.map(({ action, path }) => [action, path])),
    Read: read.join('\n'),
    Found: table(found),
    Diff: changed.length > 0 && `agency diff ${shortId(taskId)}`,
  });
  return rows || 'It has not changed, read or found any file.';
}

export function describeLogs(logs: LogEntry[], taskId: string): string {
  if (logs.length === 0) return 'It has no logs: all of its output was short enough to show whole.';
  const rows = logs.map(({ ref, task_id, exit_code, title }) => {
    return [ref, shortId(task_id), String(exit_code ?? ''), headline(title, WIDTH)];
  });
  return `${table([['REF', 'TASK', 'EXIT', 'OF'], ...rows])}\nRead one: agency show ${shortId(taskId)} --log REF`;
}
