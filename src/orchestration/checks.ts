import type { Outcome } from '../protocol/definitions.ts';
import type { ToolResult } from '../protocol/tools.ts';
import { type Action, append } from './actions.ts';
import type { TaskState } from './task-state.ts';

/** The shell's codes for a program that cannot be started or found. */
const CANNOT_START = [126, 127];
const NO_PYTEST = /^\S*python[\d.]*: No module named pytest$/m;

/** Runs the command that was fixed when the task began, and believes its exit code alone. */
export function continueCheck({ spec, checkResult, record }: TaskState, step: string): Action {
  const finish = (outcome: Outcome, detail: string, output = '') => {
    const verified = outcome === 'passed';
    const verification = { verified, detail, snapshot: checkResult?.snapshot };
    const summary = verified ? detail : `${detail}\n${output}`.trim();
    return append({ type: 'step.finished', step, outcome, summary, verification });
  };
  if (!spec.tests) return finish('absent', 'No tests were found.');

  // Unlike an agent's command, a check that a crash cut off is simply run again.
  if (!checkResult || checkResult.status === 'interrupted') {
    const call = { id: `check_${record.last_seq + 1}`, tool: 'run_command', input: spec.tests };
    return append({ type: 'check.requested', call });
  }
  const outcome = outcomeOf(checkResult);
  const verdict = outcome === 'unrunnable' ? 'could not be run' : outcome;
  return finish(outcome, `\`${spec.tests.command}\` ${verdict}.`, checkResult.output);
}

function outcomeOf({ status, exit_code, output }: ToolResult): Outcome {
  if (exit_code === 0) return 'passed';
  const unrunnable =
    status === 'refused' || CANNOT_START.includes(exit_code ?? 0) || NO_PYTEST.test(output);
  return unrunnable ? 'unrunnable' : 'failed';
}
