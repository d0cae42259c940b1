import type { PlanStep } from '../../protocol/plans.ts';
import type { TaskSpec } from '../../protocol/task.ts';
import { type Action, append, fail, requestCommand } from '../actions.ts';
import { exitOf } from '../gate/checks.ts';
import { resultOf } from '../requests.ts';
import { planUnderWay, type TaskState } from '../task-state.ts';

const TIMEOUT_MS = 600_000;
const CHANCES = 2;

/** The project's own checks are left out: they run after the join, when no work is half done. */
export function proofsOf(steps: readonly PlanStep[], { checks }: TaskSpec): string[] {
  const commands = new Set(steps.flatMap(({ check }) => check?.trim() || []));
  return [...commands].filter((proof) => !checks.some(({ command }) => command === proof));
}

/**
 * Runs the commands that the plan names for an agent's steps, and returns nothing once none fails.
 * One that cannot be started, or that a crash cut off, proves nothing either way.
 */
export function continueProofs(state: TaskState, step: string, agent: string): Action | undefined {
  const { spec, prompts } = state;
  const proofs = spec.assignment?.proofs ?? proofsOf(planUnderWay(state) ?? [], spec);
  for (const [index, command] of proofs.entries()) {
    const result = resultOf(state, 'proof', index);
    if (!result) return requestCommand(state, 'proof', { command, timeout_ms: TIMEOUT_MS }, index);
    if (result.status === 'interrupted' || exitOf(result) !== 'failed') continue;

    const failure = `\`${command}\` must pass, and failed:\n${result.output}`;
    if (prompts < CHANCES) {
      const text = `${failure}\nIf the cause lies outside your part, or in the command, say so. Your last reply replaces your report, so cover all of your work.`;
      return append({ type: 'agent.prompted', agent, text });
    }
    if (spec.assignment) return fail(failure, 'unproven');
    const summary = `The coder has worked on every step, but ${failure}\nPlan only what remains.`;
    return append({ type: 'step.finished', step, outcome: 'replan', summary });
  }
  return undefined;
}
