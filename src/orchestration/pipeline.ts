import { briefing } from '../agents/briefing.ts';
import type { Outcome, Step } from '../protocol/definitions.ts';
import { plural } from '../protocol/text.ts';
import { type Action, append, fail } from './actions.ts';
import { conversationOf, type TaskState } from './task-state.ts';

/** Between steps: goes where the pipeline's definition sends the last outcome. */
export function followPipeline(state: TaskState): Action {
  const { lastStep, spec, accepted } = state;
  const { start, steps } = spec.pipeline;
  const exits: Partial<Record<Outcome, string>> = (lastStep && steps[lastStep.step]?.next) ?? {};
  const target = (lastStep && exits[lastStep.outcome]) ?? start;
  const handover = lastStep?.summary ?? '';

  const step = Object.hasOwn(steps, target) && steps[target];
  if (step) return enter(state, target, step, handover);
  if (target === 'fail') return fail(handover);
  const check = lastStep?.verification && state.outdatedBy === 'child' && steps[lastStep.step];
  if (check) return enter(state, lastStep.step, check, handover);
  if (target === 'review' && !accepted) {
    const question = { title: 'Accept the work, although it is not verified?', reason: handover };
    return { kind: 'ask_person', approval: { kind: 'checks', ...question } };
  }
  // Only the last step's verdict holds: any step after a check may have changed the files.
  const verification = lastStep?.verification;
  return { kind: 'finish', draft: { type: 'task.succeeded', summary: state.report, verification } };
}

function enter(state: TaskState, id: string, step: Step, handover: string): Action {
  const round = (state.rounds.get(id) ?? 0) + 1;
  if (round > step.max_rounds) {
    return fail(`Gave up after ${plural(step.max_rounds, 'round')}. ${handover}`);
  }

  const ids = Object.keys(state.spec.pipeline.steps);
  const percent = Math.max(state.record.percent, Math.round((100 * ids.indexOf(id)) / ids.length));
  const progress = { type: 'task.progress', step: id, round, percent } as const;
  if (!('agent' in step)) return append(progress);

  const briefed = conversationOf(state, step.agent).messages.length > 0;
  const text = briefed ? handover : [briefing(state.spec), handover].join('\n\n').trim();
  return append(progress, { type: 'agent.prompted', agent: step.agent, text });
}
