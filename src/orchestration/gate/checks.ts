import { isAbsolute } from 'node:path';
import ignore from 'ignore';
import type { Check } from '../../protocol/task.ts';
import type { ToolResult } from '../../protocol/tools.ts';
import { type Action, requestCommand } from '../actions.ts';
import { resultOf } from '../requests.ts';
import type { TaskState } from '../task-state.ts';

/** The shell's codes for a program that cannot be started or found. */
const CANNOT_START = [126, 127];
const NO_PYTEST = /^\S*python[\d.]*: No module named pytest$/m;

export interface DueCheck {
  index: number;
  check: Check;
  /** The changed files that call for it, if it has `paths`. */
  files?: string[];
}

/**
 * Runs each check that is due, as it was fixed when the task began. One that fails is also run,
 * once, on the files as they were before the task.
 */
export function continueChecks(state: TaskState, step: string): Action {
  for (const { index, check } of dueChecks(state)) {
    const result = resultOf(state, 'check', index);
    if (!result) return requestCommand(state, 'check', check, index);
    if (exitOf(result) === 'failed' && !state.testing.baselines.has(index)) {
      return requestCommand(state, 'baseline', check, index);
    }
  }
  return { kind: 'judge_checks', step };
}

export function changedPaths({ ledger }: TaskState): string[] {
  return [...ledger.changed.keys()].filter((path) => !isAbsolute(path));
}

export function pathsMatching(patterns: readonly string[], paths: readonly string[]): string[] {
  const matcher = ignore({ allowRelativePaths: true }).add(patterns);
  return paths.filter((path) => matcher.ignores(path));
}

export function dueChecks(state: TaskState): DueCheck[] {
  const changed = changedPaths(state);
  return state.spec.checks.flatMap((check, index) => {
    if (!check.paths) return { index, check };
    const files = pathsMatching(check.paths, changed);
    return files.length > 0 ? { index, check, files } : [];
  });
}

/** Only an exit code of 0 passes. */
export function exitOf({ status, exit_code, output }: ToolResult) {
  if (exit_code === 0) return 'passed';
  const unrunnable =
    status === 'refused' || CANNOT_START.includes(exit_code ?? 0) || NO_PYTEST.test(output);
  return unrunnable ? 'unrunnable' : 'failed';
}
