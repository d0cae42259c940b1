import type { EventDraft } from '../../protocol/events.ts';
import type { CheckRun } from '../../protocol/task.ts';
import { headline, listed, plural } from '../../protocol/text.ts';
import type { ToolResult } from '../../protocol/tools.ts';
import { stepNamed } from '../pipelines/exits.ts';
import { hasRoundsLeft } from '../pipelines/transitions.ts';
import { resultOf } from '../requests.ts';
import type { TaskState } from '../task-state.ts';
import { changedPaths, type DueCheck, dueChecks, exitOf } from './checks.ts';

export const CHECK_OUTCOMES = [
  'passed',
  'failed',
  'absent',
  'unrunnable',
  'old_failures',
  'weakened',
] as const;
type Outcome = (typeof CHECK_OUTCOMES)[number];

/** How a failed check compares with its run on the files as they were before the task. */
export interface Comparison {
  old: string[];
  fresh: string[];
  fixed: string[];
  /** The old ones are gone and more cases ran, so the fresh ones may just not have been reached. */
  further?: boolean;
  /** What the output says of the fresh ones, if a digest would bury that among the old. */
  excerpt?: string;
}

/** What takes more than the log to know. */
export interface Evidence {
  /** By the index of the check. */
  failures: ReadonlyMap<number, Comparison>;
  /** How the task has weakened the tests. */
  doubts: string[];
}

const WORDS: Record<CheckRun['outcome'], string> = {
  passed: 'passed',
  failed: 'failed',
  old_failures: 'failed, as it did before the task',
  unrunnable: 'could not be run',
};

const OLD_FAILURES_ADVICE =
  'If mending those is part of the task, go on. If it is not, change nothing and end your turn.';

/** The end of a check step. Nothing that a model says has a part in it. */
export function verdictOn(state: TaskState, step: string, evidence: Evidence): EventDraft {
  const runs = dueChecks(state).map((due) => judgeRun(state, due, evidence));
  const checks = runs.map(({ run }) => run);
  const outcome = isStalemate(state, runs)
    ? 'old_failures'
    : outcomeOf(checks, evidence, isLastChance(state, step));

  const sentences = checks.map(({ name, outcome }) => `\`${name}\` ${WORDS[outcome]}.`);
  const doubts = outcome === 'failed' ? [] : evidence.doubts;
  const detail = [
    [...sentences, gapsIn(state, checks)].filter(Boolean).join(' '),
    ...(doubts.length > 0 ? ['But the task changed the tests:', listed(doubts, '\n')] : []),
  ].join('\n');
  const forAgent = outcome === 'failed';
  const reports = runs.map((run) => reportOn(run, forAgent));
  const advice = forAgent && !runs.some(isTasksFault) && OLD_FAILURES_ADVICE;
  const summary = [detail, ...reports, advice].filter(Boolean).join('\n');

  const { snapshot } = state.requested.find(({ purpose }) => purpose === 'check') ?? {};
  const verification = { verified: outcome === 'passed', detail, snapshot, checks };
  return { type: 'step.finished', step, outcome, summary, verification };
}

function judgeRun(state: TaskState, { index, check, files }: DueCheck, { failures }: Evidence) {
  const result = resultOf(state, 'check', index) as ToolResult;
  const comparison = failures.get(index);
  const outcome = comparison?.fresh.length === 0 ? 'old_failures' : exitOf(result);
  const failing = comparison?.fresh.slice(0, 3).map((name) => headline(name, 200));
  const run: CheckRun = { name: check.name, command: check.command, outcome, files, failing };
  return { run, result, comparison };
}

/** An agent needs the output. A person needs to know what the task has and has not mended. */
function reportOn(
  { run, result, comparison }: ReturnType<typeof judgeRun>,
  forAgent: boolean,
): string {
  if (run.outcome === 'passed') return '';
  const { old = [], fresh = [], fixed = [], further, excerpt } = comparison ?? {};
  const list = (title: string, names: string[]) =>
    names.length > 0 && `${title} (${names.length}):\n  ${listed(names, '\n  ', 8)}`;
  const parts =
    run.outcome === 'old_failures' && !forAgent
      ? [list('Mended', fixed), list('Still failing', old)]
      : run.outcome === 'failed' && old.length > 0
        ? [
            list('New failures', fresh),
            excerpt ?? result.output,
            list('Failing before the task too', old),
          ]
        : [result.output, further && list('Before the task it got less far, and failed at', fixed)];
  const command = run.command !== run.name && `$ ${run.command}`;
  return [command, ...parts].filter(Boolean).join('\n');
}

function isTasksFault({ run, comparison }: ReturnType<typeof judgeRun>): boolean {
  return run.outcome === 'failed' && !comparison?.further;
}

/** Nothing can show whether such a failure is old, so if the agent leaves it, a person judges. */
function isStalemate({ testing }: TaskState, runs: ReturnType<typeof judgeRun>[]): boolean {
  return (
    testing.declined &&
    runs.some(({ comparison }) => comparison?.further) &&
    !runs.some(isTasksFault)
  );
}

function outcomeOf(checks: CheckRun[], { doubts }: Evidence, lastChance: boolean): Outcome {
  const any = (outcome: CheckRun['outcome']) => checks.some((run) => run.outcome === outcome);
  // Most tasks are about a test that already fails, so the agent hears of old failures first.
  if (any('failed') || (any('old_failures') && !lastChance)) return 'failed';
  if (any('unrunnable')) return 'unrunnable';
  if (any('old_failures')) return 'old_failures';
  if (doubts.length > 0) return 'weakened';
  return checks.length > 0 ? 'passed' : 'absent';
}

/** Whether agents have had their say on old failures, or cannot have one. */
function isLastChance(state: TaskState, step: string): boolean {
  const { pipeline } = state.spec;
  const { declined, verdict } = state.testing;
  if (declined || verdict?.outcome === 'old_failures') return true;
  return [step, stepNamed(pipeline, step)?.next.failed ?? 'fail'].some((id) => {
    const next = stepNamed(pipeline, id);
    return !next || !hasRoundsLeft(state, id, next);
  });
}

function gapsIn(state: TaskState, checks: CheckRun[]): string {
  if (state.spec.checks.length === 0) return 'No tests were found.';
  if (checks.length === 0) return 'No check covers what was changed.';
  if (checks.some(({ files }) => !files)) return '';
  const covered = new Set(checks.flatMap(({ files }) => files ?? []));
  const bare = changedPaths(state).filter((path) => !covered.has(path));
  return bare.length > 0 ? `No check covers ${plural(bare.length, 'file')}: ${listed(bare)}.` : '';
}
