import { describeGoal, tagged } from '../../agents/briefing.ts';
import { describeStep } from '../../agents/plans.ts';
import type { EventDraft } from '../../protocol/events.ts';
import type { TaskAgent, TaskSpec } from '../../protocol/task.ts';
import { headline } from '../../protocol/text.ts';
import { newId } from '../../store/hashes.ts';
import type { Append } from '../../store/task-log.ts';
import { stopProcesses } from '../calls.ts';
import { candidatesFor } from '../pipelines/exits.ts';
import { gatherInputs, joined, type Section } from '../pipelines/inputs.ts';
import { proofsOf } from '../pipelines/proofs.ts';
import { type Drive, jobFor } from '../runtime.ts';
import type { TaskState } from '../task-state.ts';
import { filesOf, reportOn } from './fan-out.ts';
import type { Job } from './jobs.ts';
import { LIKE_JOBS, timeoutAfter } from './timeout.ts';

/** The children and their parent's word of them commit together. */
export async function startJobs(jobs: Job[], drive: Drive): Promise<void> {
  const { runtime, team, journal } = drive;
  if (await stopProcesses(drive)) return;
  const { state } = journal;
  const { trace_id } = state.record;
  const picked: string[] = [];
  const started: EventDraft[] = [];
  const children: Append[] = [];

  for (const job of jobs) {
    const { passedOver = [] } = state.jobs.get(job.id) ?? {};
    const left = candidatesFor(job).filter((id) => !passedOver.includes(id));
    const candidates = left.map((id) => state.spec.agents[id] as TaskAgent);
    const agent = runtime.load.pick(team.teamId, candidates, picked);
    picked.push(agent.id);

    const spec = await specOf(job, agent, left.length > 1, drive);
    const task_id = newId();
    children.push({ create: { task_id, trace_id }, drafts: [{ type: 'task.created', ...spec }] });
    const title = headline(spec.goal, 200);
    started.push({ type: 'child.started', child_id: task_id, job: spec.job, title });
  }
  await journal.commit(started, ...children);

  for (const child of children) {
    if (!('create' in child)) continue;
    runtime.queue.enqueue({ ...jobFor(team, state.record), taskId: child.create.task_id });
  }
}

async function specOf(
  job: Job,
  agent: TaskAgent,
  has_successor: boolean,
  drive: Drive,
): Promise<TaskSpec> {
  const { state } = drive.journal;
  const { spec, record, ledger, step = '' } = state;
  const { session_id, root_id, user, entry_point, intent, priority, role } = spec;
  const { workspace, policy, withheld, budgets, job_buffer_ms, note, asked } = spec;
  const { text: prompt, logs } = joined(await briefOf(job, drive));
  const kind = `${agent.id} ${spec.pipeline.id} ${step}`;
  const earlier = state.jobs.get(job.id)?.child_id;
  const work = { agent: agent.id, prompt, inputs: [], next: { done: 'succeed' } };
  return {
    ...{ session_id, root_id, user, entry_point, intent, priority, role },
    ...{ workspace, policy, withheld, budgets, job_buffer_ms, note, asked, layout: '', checks: [] },
    parent_id: record.task_id,
    depth: spec.depth + 1,
    job: { id: job.id, agent: agent.id, kind },
    ...(earlier && { retry_of: earlier, carries_on: true }),
    goal: job.planned?.goal ?? job.prompt ?? record.title,
    assignment: {
      files: filesOf(state, job),
      proofs: proofsOf(job.planned ? [job.planned] : [], spec),
      logs: { ...Object.fromEntries(ledger.logs), ...logs },
      timeout_ms: timeoutAfter(await drive.team.records.jobsLike(kind, LIKE_JOBS), job_buffer_ms),
      has_successor,
      work_before_ms: state.workMs,
    },
    pipeline: { id: spec.pipeline.id, summary: job.id, role, steps: { [step]: work } },
    agents: { [agent.id]: agent },
  };
}

async function briefOf({ inputs, prompt, planned }: Job, drive: Drive): Promise<Section[]> {
  const { state } = drive.journal;
  // The goal is there for its constraints. Set apart, it is not taken for the job's own.
  const names = planned ? inputs.filter((name) => name !== 'goal') : inputs;
  const own = planned ? shareOf(state, planned, inputs.includes('goal')) : [];
  const texts = [prompt, ...own].flatMap((text) => (text ? { text } : []));
  return [...(await gatherInputs(names, drive)), ...texts];
}

function shareOf(state: TaskState, step: NonNullable<Job['planned']>, withGoal: boolean) {
  const before = reportOn(
    state,
    step.after.map((id) => ({ id })),
  );
  return [
    withGoal &&
      `The whole task, of which others do the rest:\n${tagged('task', describeGoal(state.spec))}`,
    before && `Done before your step:\n${tagged('result', before)}`,
    'Do only this step. Other files may be half changed meanwhile, so do not mend what fails in them.',
    tagged('step', describeStep(step)),
  ];
}
