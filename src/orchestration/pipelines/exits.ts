import type { AgentStep, PipelineDefinition, Step, Work } from '../../protocol/pipelines.ts';

/** Outcomes that fail the task, unless the step says where they lead. */
const SETBACKS = ['failed', 'replan', 'rejected', 'exhausted'];

export function stepNamed({ steps }: PipelineDefinition, name: string): Step | undefined {
  return Object.hasOwn(steps, name) ? steps[name] : undefined;
}

export function startOf({ start, steps }: PipelineDefinition): string {
  return start ?? Object.keys(steps)[0] ?? 'succeed';
}

/** A result of the checks that is no failure, and has no exit of its own, takes that of `passed`. */
export function targetOf({ next }: Step, outcome: string): string | undefined {
  if (Object.hasOwn(next, outcome)) return next[outcome];
  return SETBACKS.includes(outcome) ? 'fail' : next.passed;
}

export function carriesOutPlan(step: Step | undefined): step is AgentStep {
  return step !== undefined && 'plan' in step && step.plan !== undefined;
}

/** What agents do in this step. */
export function workIn(step: Step): Work[] {
  if ('parallel' in step) return Object.values(step.parallel);
  return 'agent' in step ? [step] : [];
}

export function candidatesFor({ agent }: Work): string[] {
  return [agent].flat();
}

export function agentsAt(step: Step | undefined): string[] {
  return step ? workIn(step).flatMap(candidatesFor) : [];
}

export function runsChecks({ steps }: PipelineDefinition): boolean {
  return Object.values(steps).some((step) => 'check' in step);
}

export function agentsIn({ steps }: PipelineDefinition): string[] {
  return [...new Set(Object.values(steps).flatMap(agentsAt))];
}
