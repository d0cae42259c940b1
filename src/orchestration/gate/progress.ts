import { isOwnChange } from '../../protocol/changes.ts';
import type { EventOf, TaskEvent } from '../../protocol/events.ts';
import type { FileChange, ToolResult } from '../../protocol/tools.ts';
import { stepNamed } from '../pipelines/exits.ts';
import type { TaskState } from '../task-state.ts';

/** Where a task stands with the project's checks. */
export interface Testing {
  /** How each check that has failed fared before the task's changes. */
  baselines: ReadonlyMap<number, ToolResult>;
  verdict?: EventOf<'step.finished'>;
  /** Whether the files may have changed since the checks began. */
  stale: boolean;
  /** Whether checks have failed, and no agent has changed anything since. */
  declined: boolean;
  /** Whether a person has accepted a verdict that is not good. */
  accepted: boolean;
  /** Whether the last step was a run of the checks that the pipeline's end called for. */
  closing: boolean;
  closings: number;
}

export const UNTESTED: Testing = {
  baselines: new Map(),
  stale: false,
  declined: false,
  accepted: false,
  closing: false,
  closings: 0,
};

/** A retry knows the last verdict, and does not rely on it. */
export function testingOfRetry({ verdict }: Testing): Testing {
  return { ...UNTESTED, verdict, stale: true };
}

/** `state` is that before the event. */
export function foldTesting(state: TaskState, event: TaskEvent): Testing {
  const change = effectOf(event, state);
  return change ? { ...state.testing, ...change } : state.testing;
}

function effectOf(event: TaskEvent, state: TaskState): Partial<Testing> | undefined {
  const { testing, spec, record } = state;
  const isCheck = (step = '') => 'check' in (stepNamed(spec.pipeline, step) ?? {});
  switch (event.type) {
    case 'task.progress': {
      const { step, closing = false } = event;
      const closings = testing.closings + Number(closing);
      return { closing, closings, accepted: false, stale: testing.stale && !isCheck(step) };
    }
    case 'step.finished': {
      const declined = testing.declined || event.outcome === 'failed';
      return event.verification && { verdict: event, declined };
    }
    case 'tool.executed':
      return isCheck(state.step) ? baselineIn(event, state) : afterChanges(event.changes);
    case 'background.changed':
      return isCheck(state.step) ? undefined : afterChanges(event.changes);
    case 'child.finished':
      return afterChanges(event.changed);
    case 'human.approval.resolved':
      if (record.approval?.kind === 'checks') return { accepted: event.decision === 'approved' };
      // A person who was asked has had time to change the files.
      return isCheck(state.step) ? undefined : { stale: true };
    default:
      return undefined;
  }
}

function afterChanges(changes: readonly FileChange[] = []): Partial<Testing> | undefined {
  return changes.some(isOwnChange) ? { stale: true, declined: false } : undefined;
}

/** Until the task has changed something, a run of a check is its own baseline. */
function baselineIn(result: ToolResult, { calls, ledger, testing }: TaskState) {
  const { purpose, check } = calls[0] ?? {};
  const isBaseline = purpose === 'baseline' || ledger.changed.size === 0;
  if (check === undefined || !isBaseline || result.status === 'interrupted') return undefined;
  return { baselines: new Map(testing.baselines).set(check, result) };
}
