import type { ToolResult } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { TeamStore } from '../../store/store.ts';
import { resultOf, type TaskState } from '../task-state.ts';
import { dueChecks, exitOf } from './checks.ts';
import type { Evidence } from './verdict.ts';

export async function gatherEvidence(team: TeamStore, state: TaskState): Promise<Evidence> {
  const { blobs } = team;
  const failures = new Map<number, { old: string[]; fresh: string[] }>();
  const doubts: string[] = [];

  for (const { index, check } of dueChecks(state)) {
    const [baseline, result] = [state.baselines.get(index), resultOf(state, 'check', index)];
    if (!baseline || !result || exitOf(baseline) !== 'failed') continue;
    const { compareFailures, testsRun } = await import('./failures.ts');
    const [before, after] = [await wholeOutput(blobs, baseline), await wholeOutput(blobs, result)];
    if (exitOf(result) === 'failed') failures.set(index, compareFailures(before, after));

    const [had, has] = [testsRun(before) ?? 0, testsRun(after) ?? Infinity];
    if (exitOf(result) === 'passed' && has < had) {
      doubts.push(`\`${check.name}\` ran ${had} tests before the task, and now runs ${has}`);
    }
  }
  return { failures, doubts };
}

async function wholeOutput(blobs: Blobs, { log, output }: ToolResult): Promise<string> {
  const note = output.slice(output.lastIndexOf('\n'));
  return log ? String(await blobs.get(log.hash)) + note : output;
}
