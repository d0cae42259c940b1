import { isAbsolute, join } from 'node:path';
import { readableLines } from '../../memory/digests/kinds.ts';
import { netChanges } from '../../protocol/changes.ts';
import { clip } from '../../protocol/text.ts';
import type { FileVersion, ToolResult } from '../../protocol/tools.ts';
import type { Blobs } from '../../store/blobs.ts';
import type { TeamStore } from '../../store/store.ts';
import { readEntry } from '../../workspace/files.ts';
import { changesOf } from '../history.ts';
import { resultOf } from '../requests.ts';
import type { TaskState } from '../task-state.ts';
import { changedPaths, dueChecks, exitOf } from './checks.ts';
import { compareFailures } from './failures.ts';
import type { Comparison, Evidence } from './verdict.ts';

const EXCERPT = { failures: 4, lines: 15, characters: 200 };

export async function gatherEvidence(team: TeamStore, state: TaskState): Promise<Evidence> {
  const { blobs } = team;
  const failures = new Map<number, Comparison>();
  const doubts = changedPaths(state).length > 0 ? await weakeningBy(team, state) : [];

  // Before any agent has worked, there is no before and after.
  for (const { index, check } of hasWorked(state) ? dueChecks(state) : []) {
    const [baseline, result] = [
      state.testing.baselines.get(index),
      resultOf(state, 'check', index),
    ];
    if (!baseline || !result || exitOf(baseline) !== 'failed') continue;
    const { outcomeAside } = await import('../../memory/digests/aside.ts');
    const output = await wholeOutput(blobs, result);
    const before = await outcomeAside(await wholeOutput(blobs, baseline));
    const after = await outcomeAside(output);
    if (exitOf(result) === 'failed') {
      const { old, fresh } = compareFailures(before, after);
      const excerpt = result.log && excerptOn(fresh, output, result.log.ref);
      const fixed = compareFailures(after, before).fresh;
      const further = old.length === 0 && (after.testsRun ?? 0) > (before.testsRun ?? Infinity);
      failures.set(index, { old, fresh, fixed, further, excerpt });
    }

    const [had, has] = [before.testsRun ?? 0, after.testsRun ?? Infinity];
    if (exitOf(result) === 'passed' && has < had) {
      doubts.push(`\`${check.name}\` ran ${had} tests before the task, and now runs ${has}`);
    }
  }
  return { failures, doubts };
}

function hasWorked({ conversations, record }: TaskState): boolean {
  return conversations.size > 0 || record.has_changes;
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

/** Runners give the details of a failure where they last name it, or else where they first do. */
function excerptOn(names: string[], output: string, ref: string): string | undefined {
  const lines = readableLines(output);
  const starts = names.slice(0, EXCERPT.failures).flatMap((name) => {
    const has = (line: string) => line.includes(name.slice(name.lastIndexOf(':') + 1).trim());
    return [lines.findIndex(has), lines.findLastIndex(has)].filter((start) => start >= 0);
  });
  const shown = lines.flatMap((line, index) =>
    starts.some((start) => index >= start && index < start + EXCERPT.lines)
      ? `${index + 1}: ${clip(line, EXCERPT.characters)}`
      : [],
  );
  return shown[0] && [...shown, `[read_log ref "${ref}" has all of the output.]`].join('\n');
}

/** An exit code can be a count of failures, and says nothing of which. A time-out does. */
async function wholeOutput(blobs: Blobs, { log, output, exit_code }: ToolResult): Promise<string> {
  const end = output.lastIndexOf('\n') + 1;
  const text = log ? String(await blobs.get(log.hash)) : output.slice(0, end);
  return `${text.replace(/^\[changed: .*\]$/m, '')}\n${exit_code === undefined ? output.slice(end) : ''}`;
}
