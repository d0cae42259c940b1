import { resolve } from 'node:path';
import { canEdit } from '../../agents/output.ts';
import type { AgentStep, ParallelStep, Work } from '../../protocol/pipelines.ts';
import type { PlanStep } from '../../protocol/plans.ts';
import type { TaskAgent, TaskSpec } from '../../protocol/task.ts';
import { isWithin } from '../../workspace/paths.ts';
import { candidatesFor } from '../pipelines/exits.ts';
import type { TaskState } from '../task-state.ts';

/** One share of a step, for a child task. */
export interface Job extends Work {
  id: string;
  /** Absolute. A folder covers all that is in it. */
  files: string[];
  after: string[];
  planned?: PlanStep;
}

/** The step's jobs, each after those that it needs, or nothing if one agent does all of it. */
export function jobsOf(
  { plan, spec }: TaskState,
  step: AgentStep | ParallelStep,
): Job[] | undefined {
  if ('parallel' in step) {
    return Object.entries(step.parallel).map(([id, work]) => ({
      ...work,
      id,
      files: [],
      after: [],
    }));
  }
  if (!step.plan || !plan) return undefined;
  const isSpecial = ({ agent }: PlanStep) => agent && !candidatesFor(step).includes(agent);
  if (plan.length <= step.plan.split_above && !plan.some(isSpecial)) return undefined;

  const { inputs, prompt } = step;
  return plan.map((planned) => {
    const { id, after } = planned;
    // A pattern counts as the folder that it starts in.
    const files = planned.files.map((file) =>
      resolve(spec.workspace.directory, file.replace(/[^/]*\*.*/s, '')),
    );
    const agent = (isSpecial(planned) && planned.agent) || step.agent;
    return { id, agent, inputs, prompt, files, after, planned };
  });
}

/** Those whom a plan can name, the usual one first. */
export function workersOf({ pipeline, agents }: TaskSpec): TaskAgent[] {
  const usual = Object.values(pipeline.steps).flatMap((step) =>
    'plan' in step && step.plan ? candidatesFor(step) : [],
  );
  const able = Object.values(agents).filter(canEdit);
  return [...new Set([...usual.map((id) => agents[id] as TaskAgent), ...able])];
}

export function shareFiles(some: readonly string[], others: readonly string[]): boolean {
  return some.some((one) => others.some((two) => isWithin(one, two) || isWithin(two, one)));
}
