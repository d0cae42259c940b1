import { onlyReads } from '../../protocol/intents.ts';
import type { Step } from '../../protocol/pipelines.ts';
import type { Verification } from '../../protocol/task.ts';
import { summarize } from '../../protocol/task-record.ts';
import { plural } from '../../protocol/text.ts';
import { type Action, append, fail } from '../actions.ts';
import { changedPaths } from '../gate/checks.ts';
import type { TaskState } from '../task-state.ts';
import { holds } from './condition.ts';
import { startOf, stepNamed, targetOf } from './exits.ts';

const MAX_CLOSING_CHECKS = 10;

const UNCHECKED: Verification = {
  verified: false,
  detail: 'No `check` step of the pipeline ran.',
  checks: [],
};

/** Between steps: goes where the pipeline's definition sends the last outcome. */
export function followPipeline(state: TaskState): Action {
  const { lastStep, resumeAt, testing, spec } = state;
  if (resumeAt || !lastStep) return goTo(state, resumeAt ?? startOf(spec.pipeline));
  if (testing.closing && lastStep.outcome !== 'failed') return conclude(state);
  const step = stepNamed(spec.pipeline, lastStep.step) as Step;
  return goTo(state, targetOf(step, lastStep.outcome) ?? 'fail');
}

function goTo(state: TaskState, target: string): Action {
  const step = stepNamed(state.spec.pipeline, target);
  const handover = state.handover?.summary ?? '';
  if (!step && target === 'succeed') return conclude(state);
  if (!step) return fail(handover || `The pipeline gave up after ${state.lastStep?.step}.`);

  if (hasRoundsLeft(state, target, step)) return enter(state, target, step);
  if (step.next.exhausted) return goTo(state, step.next.exhausted);
  return fail(`Gave up after ${plural(step.max_rounds ?? 0, 'round')}. ${handover}`);
}

export function hasRoundsLeft({ rounds }: TaskState, id: string, { max_rounds }: Step): boolean {
  return (rounds.get(id) ?? 0) < (max_rounds ?? Infinity);
}

function progressTo({ spec, rounds, record }: TaskState, step: string) {
  const ids = Object.keys(spec.pipeline.steps);
  const percent = Math.max(record.percent, Math.round((100 * ids.indexOf(step)) / ids.length));
  return { type: 'task.progress', step, round: (rounds.get(step) ?? 0) + 1, percent } as const;
}

function enter(state: TaskState, id: string, step: Step): Action {
  if (!('when' in step)) return append(progressTo(state, id));
  const { goal, intent, attachment } = state.spec;
  const facts = { goal, intent, attached: Boolean(attachment), changed: changedPaths(state) };
  const outcome = holds(step.when, facts) ? 'yes' : 'no';
  return append(progressTo(state, id), { type: 'step.finished', step: id, outcome, summary: '' });
}

/** No pipeline can get round this: a verdict must be on the files as they are, and be a good one. */
function conclude(state: TaskState): Action {
  const { testing, spec, record, report, handover } = state;
  const { verdict, stale, accepted, closings } = testing;
  const isWork = !spec.job && (!onlyReads(spec.intent) || record.has_changes);
  if (isWork && verdict && stale) {
    if (closings === MAX_CLOSING_CHECKS) return fail('The files keep changing.');
    return append({ ...progressTo(state, verdict.step), closing: true });
  }

  const isGood = !verdict || verdict.outcome === 'passed' || verdict.outcome === 'absent';
  if (isWork && !isGood && !accepted) {
    const title = 'Accept the work, although it is not verified?';
    return { kind: 'ask_person', approval: { kind: 'checks', title, reason: verdict.summary } };
  }
  const verification = isWork ? (verdict?.verification ?? UNCHECKED) : undefined;
  const summary = report || summarize(handover?.summary ?? '');
  return { kind: 'finish', draft: { type: 'task.succeeded', summary, verification } };
}
