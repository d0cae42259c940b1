import { isAbsolute, join } from 'node:path';
import { netChanges } from '../../protocol/changes.ts';
import type { FileVersion, ToolResult } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { TeamStore } from '../../store/store.ts';
import { readEntry } from '../../workspace/files.ts';
import { changesOf } from '../history.ts';
import { resultOf, type TaskState } from '../task-state.ts';
import { changedPaths, dueChecks, exitOf } from './checks.ts';
import type { Evidence } from './verdict.ts';

export async function gatherEvidence(team: TeamStore, state: TaskState): Promise<Evidence> {
  const { blobs } = team;
  const failures = new Map<number, { old: string[]; fresh: string[] }>();
  const doubts = changedPaths(state).length > 0 ? await weakeningBy(team, state) : [];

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

/** Every change counts here, even a doubtful one: a test run could itself rewrite the tests. */
async function weakeningBy(team: TeamStore, { spec, record }: TaskState): Promise<string[]> {
  const { bearingOnTests, findWeakening, MANIFESTS } = await import('./weakening/weakening.ts');
  const { root, worktree } = spec.workspace;
  const decode = (content: Buffer | undefined) => content && new TextDecoder().decode(content);
  const manifests = MANIFESTS.map((path) => {
    const text = decode(readEntry(join(worktree?.folder ?? root, path), 'any')?.content);
    return { path, before: text, after: text };
  });

  const commands = spec.checks.map(({ command }) => command);
  const bears = bearingOnTests(commands, manifests);
  const textOf = async (version: FileVersion | null) =>
    version?.omitted
      ? version.hash
      : decode(version ? await team.blobs.get(version.hash) : undefined);
  const texts = [...manifests];
  for (const { path, before, after } of netChanges(await changesOf(team, record.task_id))) {
    if (isAbsolute(path) || !bears(path)) continue;
    texts.push({ path, before: await textOf(before), after: await textOf(after) });
  }
  return findWeakening(texts, commands);
}

async function wholeOutput(blobs: Blobs, { log, output }: ToolResult): Promise<string> {
  const note = output.slice(output.lastIndexOf('\n'));
  return log ? String(await blobs.get(log.hash)) + note : output;
}
