import { resolve } from 'node:path';
import { verdictsOf } from '../../agents/output.ts';
import type { AgentStep, ParallelStep } from '../../protocol/pipelines.ts';
import type { TaskAgent } from '../../protocol/task.ts';
import { listed } from '../../protocol/text.ts';
import { type Action, append, fail } from '../actions.ts';
import type { TaskState } from '../task-state.ts';
import { type Job, shareFiles } from './jobs.ts';
import type { Standing } from './standing.ts';

/** Starts the jobs that can run now, and joins them once all have ended. */
export function continueFanOut(
  state: TaskState,
  id: string,
  step: AgentStep | ParallelStep,
  jobs: Job[],
): Action {
  const withStatus = (status: Standing['status']) =>
    jobs.filter((job) => statusOf(state, job) === status);
  const running = withStatus('running');
  const [setback] = [...withStatus('failed'), ...withStatus('stuck')];

  const atOnce = 'parallel' in step ? step.at_once : (step.plan?.at_once ?? 1);
  const ready = setback ? [] : readyAmong(state, jobs, running).slice(0, atOnce - running.length);
  if (ready.length > 0) return { kind: 'start_jobs', jobs: ready };
  if (running.length > 0) return { kind: 'rest' };

  const done = withStatus('done');
  const end = (outcome: string, ...parts: string[]) =>
    append({ type: 'step.finished', step: id, outcome, summary: parts.join('\n') });
  if (!setback) return end(worstVerdict(state, done), reportOn(state, done));

  const { status, summary, failure } = state.jobs.get(setback.id) as Standing;
  const cause = `${setback.id} did not succeed. ${summary}`;
  const outcome = status === 'stuck' && step.next.replan ? 'replan' : 'failed';
  // The step stays open, so that a retry keeps the jobs that are done.
  if (!step.next[outcome]) return fail(cause, failure);
  const left = jobs.filter((job) => !done.includes(job)).map((job) => job.id);
  const advice = outcome === 'replan' ? ' Plan only what remains.' : '';
  return end(
    outcome,
    cause,
    `Done:\n${reportOn(state, done) || 'nothing'}`,
    `Not done: ${left.join(', ')}.${advice}`,
  );
}

function statusOf(state: TaskState, { id }: Job): Standing['status'] {
  return state.jobs.get(id)?.status ?? 'due';
}

/** What it was given, and what it has since turned out to need. */
export function filesOf({ jobs, spec }: TaskState, { id, files }: Job): string[] {
  const { changed = [], contested = [] } = jobs.get(id) ?? {};
  return [
    ...files,
    ...[...changed, ...contested].map((path) => resolve(spec.workspace.root, path)),
  ];
}

/** Jobs that share a file go in the plan's order. So the first that is open is never held up. */
function readyAmong(state: TaskState, jobs: Job[], running: Job[]): Job[] {
  const isAlone = ({ id }: Job) => state.jobs.get(id)?.alone;
  if (running.some(isAlone)) return [];
  const open = jobs.filter((job) => statusOf(state, job) !== 'done');
  const files = new Map(open.map((job) => [job, filesOf(state, job)]));
  const overlap = (a: Job, b: Job) => shareFiles(files.get(a) ?? [], files.get(b) ?? []);

  const ready = open.filter((job, index) => {
    if (running.includes(job)) return false;
    const { behind = [] } = state.jobs.get(job.id) ?? {};
    const blocks = (other: Job) => job.after.includes(other.id) || overlap(job, other);
    const holdsUp = (other: Job) => behind.includes(other.id) || blocks(other);
    return !open.slice(0, index).some(blocks) && !running.some(holdsUp);
  });
  const together = ready.filter((job) => !isAlone(job));
  return together.length > 0 || running.length > 0 ? together : ready.slice(0, 1);
}

export function reportOn(state: TaskState, jobs: readonly Pick<Job, 'id'>[]): string {
  const lines = jobs.map(({ id }) => {
    const { summary, changed } = state.jobs.get(id) as Standing;
    return `${id}: ${summary}${changed.length > 0 ? ` [changed: ${listed(changed)}]` : ''}`;
  });
  return lines.join('\n');
}

function worstVerdict({ jobs, spec }: TaskState, done: Job[]): string {
  const standings = done.map(({ id }) => jobs.get(id) as Standing);
  const verdicts = verdictsOf(spec.agents[standings[0]?.agent ?? ''] as TaskAgent);
  return verdicts.findLast((each) => standings.some(({ outcome }) => outcome === each)) ?? 'done';
}
