import { withDescendantWaits } from '../orchestration/ancestry.ts';
import type { Span, Trace } from '../protocol/insight.ts';
import { childrenByParent } from '../protocol/spans.ts';
import { addSpend, NOTHING_SPENT } from '../protocol/spend.ts';
import type { TaskRecord } from '../protocol/task.ts';
import { onlyMatch } from '../store/prefixes.ts';
import type { TeamStore } from '../store/store.ts';
import { pagesOf } from './pages.ts';
import type { Reading } from './span-list.ts';
import { TaskSpans } from './task-spans.ts';

const TASK_ID_LENGTH = 16;

/** `id` begins the id of a trace, or of any task in it. */
export async function traceOf(team: TeamStore, id: string, reading: Reading): Promise<Trace> {
  const attempts = await attemptsAt(team, await findRoot(team, id));
  const trees: Span[][] = [];
  for (const { task_id } of attempts) trees.push(await spansOfTree(team, task_id, reading));

  const tops = trees.flatMap((spans) => spans.slice(0, 1));
  const [first, last] = [tops[0], tops.at(-1)] as [Span, Span];
  const [root] = await withDescendantWaits(team, attempts.slice(-1));
  const { trace_id, task_id, title, status } = root as TaskRecord;
  return {
    trace_id,
    task_id,
    title,
    status,
    start: first.start,
    duration_ms: Date.parse(last.start) + last.duration_ms - Date.parse(first.start),
    spend: tops.map(({ spend }) => spend).reduce(addSpend, NOTHING_SPENT),
    retries: tops.reduce((sum, { retries }) => sum + retries, 0),
    spans: trees.flat(),
  };
}

/** The spans of a root task and its descendants. Each comes before those below it. */
export async function spansOfTree(team: TeamStore, rootId: string, reading: Reading) {
  const spans: Span[] = [];
  const read = async (taskId: string, parent_id?: string) => {
    const fold = new TaskSpans(reading);
    for await (const page of pagesOf(team, taskId)) for (const event of page) fold.add(event);
    for (const span of fold.list.all) spans.push(span.parent_id ? span : { ...span, parent_id });
    for (const [childId, startedIn] of fold.children) await read(childId, startedIn);
  };
  await read(rootId);
  return summedInOrder(spans);
}

function summedInOrder(spans: Span[]): Span[] {
  const below = childrenByParent(spans.sort((a, b) => Date.parse(a.start) - Date.parse(b.start)));
  const ordered: Span[] = [];
  const visit = (span: Span) => {
    ordered.push(span);
    for (const child of below.get(span.span_id) ?? []) {
      visit(child);
      span.spend = addSpend(span.spend, child.spend);
      span.retries += child.retries;
    }
  };
  for (const top of below.get(undefined) ?? []) visit(top);
  return ordered;
}

/** A trace's id begins with that of its first task. */
async function findRoot({ records }: TeamStore, id: string): Promise<TaskRecord> {
  const tasks = await records.matching(id.slice(0, TASK_ID_LENGTH));
  const named = tasks.filter(
    ({ trace_id }) => id.length <= TASK_ID_LENGTH || trace_id.startsWith(id),
  );
  return records.get(onlyMatch(named, 'task or trace', id).root_id);
}

/** Oldest first. */
async function attemptsAt({ records }: TeamStore, root: TaskRecord): Promise<TaskRecord[]> {
  let first = root;
  while (first.retry_of) first = await records.get(first.retry_of);
  const attempts = [first];
  for (const { task_id } of attempts) {
    const retry = await records.retryOf(task_id);
    if (retry) attempts.push(retry);
  }
  return attempts;
}
