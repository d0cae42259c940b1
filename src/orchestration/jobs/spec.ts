import { describeGoal } from '../../agents/briefing.ts';
import { verdictsOf } from '../../agents/output.ts';
import { describeStep } from '../../agents/plans.ts';
import type { PlanStep } from '../../protocol/plans.ts';
import type { TaskAgent, TaskSpec } from '../../protocol/task.ts';
import { tagged } from '../../protocol/text.ts';
import { bequestOf } from '../../tools/ledger.ts';
import { gatherBriefing } from '../context/briefing.ts';
import { joined, type Section } from '../context/section.ts';
import { proofsOf } from '../pipelines/proofs.ts';
import type { Drive } from '../runtime.ts';
import type { TaskState } from '../task-state.ts';
import { filesOf, reportOn } from './fan-out.ts';
import type { Job } from './jobs.ts';
import { LIKE_JOBS, timeoutAfter } from './timeout.ts';

/** What is its parent's alone. All else a job shares: role, policy, budget, and the keys to mask. */
const UNSHARED = {
  checks: [],
  layout: '',
  attachment: undefined,
  issue: undefined,
  remembered: undefined,
  setup: undefined,
  start_by: undefined,
  deadline: undefined,
  has_changes: undefined,
} satisfies Partial<TaskSpec>;

/** A job is a task whose pipeline has one step, with all that its agent is told as the prompt. */
export async function specOfJob(
  job: Job,
  agent: TaskAgent,
  has_successor: boolean,
  drive: Drive,
): Promise<TaskSpec> {
  const { state } = drive.journal;
  const { spec, record, ledger, step = '' } = state;
  const { text: prompt, logs } = joined(await briefOf(job, drive));
  const next = Object.fromEntries(verdictsOf(agent).map((verdict) => [verdict, 'succeed']));
  const work = { agent: agent.id, prompt, inputs: [], next };
  const kind = `${agent.id} ${spec.pipeline.id} ${step}`;
  const alike = await drive.team.records.jobsLike(kind, LIKE_JOBS);
  const earlier = state.jobs.get(job.id)?.child_id;
  return {
    ...spec,
    ...UNSHARED,
    parent_id: record.task_id,
    depth: spec.depth + 1,
    job: { id: job.id, agent: agent.id, kind, since: record.created_at },
    retry_of: earlier,
    carries_on: earlier ? true : undefined,
    goal: job.planned?.goal ?? job.prompt ?? record.title,
    pipeline: { id: spec.pipeline.id, summary: job.id, role: spec.role, steps: { [step]: work } },
    assignment: {
      files: filesOf(state, job),
      proofs: proofsOf(job.planned ? [job.planned] : [], spec),
      ledger: bequestOf(ledger, logs),
      timeout_ms: timeoutAfter(alike, spec.job_buffer_ms),
      has_successor,
      work_before_ms: state.workMs,
    },
  };
}

async function briefOf({ inputs, prompt, planned }: Job, drive: Drive): Promise<Section[]> {
  // The goal is there for its constraints. Set apart, it is not taken for the job's own.
  const names = planned ? inputs.filter((name) => name !== 'goal') : inputs;
  const own = planned ? shareOf(drive.journal.state, planned, inputs.includes('goal')) : [];
  const texts = [prompt, ...own].flatMap((text) => (text ? { text } : []));
  return [...(await gatherBriefing(names, drive)), ...texts];
}

function shareOf(state: TaskState, step: PlanStep, withGoal: boolean) {
  const before = reportOn(state, step.after);
  return [
    withGoal &&
      `The whole task, of which others do the rest:\n${tagged('task', describeGoal(state.spec))}`,
    before && `Done before your step:\n${tagged('result', before)}`,
    'Do only this step, and edit other files only where it needs that. They may be half changed meanwhile, so do not mend what fails in them.',
    tagged('step', describeStep(step)),
  ];
}
