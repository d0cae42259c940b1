import { resolve } from 'node:path';
import { verdictsOf } from '../../agents/output.ts';
import type { AgentStep, ParallelStep } from '../../protocol/pipelines.ts';
import type { TaskAgent } from '../../protocol/task.ts';
import { listed } from '../../protocol/text.ts';
import { type Action, append, fail } from '../actions.ts';
import type { TaskState } from '../task-state.ts';
import { Claims } from './claims.ts';
import type { JobState } from './job-state.ts';
import type { Job } from './jobs.ts';

/** Starts the jobs that can run now, and joins them once all have ended. */
export function continueFanOut(
  state: TaskState,
  id: string,
  step: AgentStep | ParallelStep,
  jobs: Job[],
): Action {
  const withStatus = (status: JobState['status']) =>
    jobs.filter((job) => statusOf(state, job.id) === status);
  const running = withStatus('running');
  const [setback] = [...withStatus('failed'), ...withStatus('stuck')];

  const atOnce = 'parallel' in step ? step.at_once : (step.plan?.at_once ?? 1);
  const ready = setback ? [] : readyAmong(state, jobs, running).slice(0, atOnce - running.length);
  if (ready.length > 0) return { kind: 'start_jobs', jobs: ready };
  if (running.length > 0) return { kind: 'rest' };

  const done = withStatus('done').map((job) => job.id);
  const end = (outcome: string, ...parts: string[]) =>
    append({ type: 'step.finished', step: id, outcome, summary: parts.join('\n') });
  if (!setback) return end(worstVerdict(state, done), reportOn(state, done));

  const { status, summary, failure } = state.jobs.get(setback.id) as JobState;
  const cause = `${setback.id} did not succeed. ${summary}`;
  const outcome = status === 'stuck' && step.next.replan ? 'replan' : 'failed';
  // The step stays open, so that a retry keeps the jobs that are done.
  if (!step.next[outcome]) return fail(cause, failure);
  const left = jobs.map((job) => job.id).filter((job) => !done.includes(job));
  const advice = outcome === 'replan' ? ' Plan only what remains.' : '';
  return end(
    outcome,
    cause,
    `Done:\n${reportOn(state, done) || 'nothing'}`,
    `Not done: ${left.join(', ')}.${advice}`,
  );
}

function statusOf(state: TaskState, id: string): JobState['status'] {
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
  const taken = new Claims(running.flatMap((job) => filesOf(state, job)));
  const ready: Job[] = [];
  for (const job of jobs.filter(({ id }) => statusOf(state, id) === 'due')) {
    const files = filesOf(state, job);
    const waits =
      job.after.some((id) => statusOf(state, id) !== 'done') ||
      state.jobs.get(job.id)?.behind.some((id) => statusOf(state, id) === 'running') ||
      files.some((file) => taken.touch(file));
    if (!waits) ready.push(job);
    taken.add(files);
  }
  const together = ready.filter((job) => !isAlone(job));
  return together.length > 0 || running.length > 0 ? together : ready.slice(0, 1);
}

export function reportOn(state: TaskState, ids: readonly string[]): string {
  const lines = ids.map((id) => {
    const { summary, changed } = state.jobs.get(id) as JobState;
    return `${id}: ${summary}${changed.length > 0 ? ` [changed: ${listed(changed)}]` : ''}`;
  });
  return lines.join('\n');
}

function worstVerdict({ jobs, spec }: TaskState, done: string[]): string {
  const states = done.map((id) => jobs.get(id) as JobState);
  const verdicts = verdictsOf(spec.agents[states[0]?.agent ?? ''] as TaskAgent);
  return verdicts.findLast((each) => states.some(({ outcome }) => outcome === each)) ?? 'done';
}
