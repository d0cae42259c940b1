import { canEdit } from '../../agents/output.ts';
import type { Step } from '../../protocol/pipelines.ts';
import type { TaskAgent } from '../../protocol/task.ts';
import type { TaskState } from '../task-state.ts';
import { agentsAt, stepNamed, targetOf } from './exits.ts';

/**
 * The step at which a retry begins: where its task stopped. If that had come to an end, or a person
 * has a note on the work, it is the step of whoever made that work.
 */
export function whereToGoOn(state: TaskState, hasNote: boolean): string | undefined {
  const { lastStep, spec } = state;
  const ended = lastStep && stepNamed(spec.pipeline, lastStep.step);
  const next = state.step ?? state.resumeAt ?? (ended && targetOf(ended, lastStep.outcome));
  if (!lastStep || !next) return next;
  if (!stepNamed(spec.pipeline, next)) return authorBefore(state, lastStep.step);
  return hasNote && !makesWork(state, next) ? authorBefore(state, next) : next;
}

function authorBefore(state: TaskState, id: string): string {
  const { pipeline } = state.spec;
  const step = stepNamed(pipeline, id) as Step;
  const taken = [...state.results.keys()];
  // What a person has not allowed lies behind the gate, and must come to it again.
  if ('ask' in step && stepNamed(pipeline, step.next.approved ?? '')) {
    const before = taken.findLast((each) => each !== id) ?? id;
    return 'agent' in (stepNamed(pipeline, before) as Step) ? before : id;
  }
  return taken.findLast((each) => makesWork(state, each)) ?? id;
}

/** Whether the step's agents plan or edit, rather than judge. */
function makesWork({ spec }: TaskState, id: string): boolean {
  return agentsAt(stepNamed(spec.pipeline, id))
    .map((each) => spec.agents[each] as TaskAgent)
    .some((agent) => canEdit(agent) || agent.output === 'plan');
}
