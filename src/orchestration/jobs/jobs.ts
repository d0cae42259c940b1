import { resolve } from 'node:path';
import { canEdit } from '../../agents/output.ts';
import type { AgentStep, ParallelStep, Work } from '../../protocol/pipelines.ts';
import type { PlanStep } from '../../protocol/plans.ts';
import type { TaskAgent, TaskSpec } from '../../protocol/task.ts';
import { candidatesFor, carriesOutPlan } from '../pipelines/exits.ts';
import { planUnderWay, type TaskState } from '../task-state.ts';

/** One share of a step, for a child task. */
export interface Job extends Work {
  id: string;
  /** Absolute. A folder covers all that is in it. */
  files: string[];
  after: string[];
  planned?: PlanStep;
}

/** The step's jobs, each after those that it needs, or nothing if one agent does all of it. */
export function jobsOf(state: TaskState, step: AgentStep | ParallelStep): Job[] | undefined {
  if ('parallel' in step) {
    return Object.entries(step.parallel).map(([id, work]) => ({
      ...work,
      id,
      files: [],
      after: [],
    }));
  }
  const plan = planUnderWay(state);
  if (!step.plan || !plan) return undefined;
  const isSpecial = ({ agent }: PlanStep) => agent && !candidatesFor(step).includes(agent);
  if (plan.length <= step.plan.split_above && !plan.some(isSpecial)) return undefined;

  const { inputs, prompt } = step;
  return plan.map((planned) => {
    const { id, after } = planned;
    // A pattern counts as the folder that it starts in.
    const files = planned.files.map((file) =>
      resolve(state.spec.workspace.directory, file.replace(/[^/]*\*.*/s, '')),
    );
    const agent = (isSpecial(planned) && planned.agent) || step.agent;
    return { id, agent, inputs, prompt, files, after, planned };
  });
}

/** Those whom a plan can name, the usual one first. */
export function workersOf({ pipeline, agents }: TaskSpec): TaskAgent[] {
  const usual = Object.values(pipeline.steps).filter(carriesOutPlan).flatMap(candidatesFor);
  const able = Object.values(agents).filter(canEdit);
  return [...new Set([...usual.map((id) => agents[id] as TaskAgent), ...able])];
}
