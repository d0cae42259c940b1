import type { Check } from '../protocol/task.ts';
import { isFinished, summarize } from '../protocol/task-record.ts';
import type { ChangeSet } from '../protocol/tools.ts';
import { type Action, append, fail, request, requestCommand } from './actions.ts';
import { continueStep } from './pipelines/steps.ts';
import { followPipeline } from './pipelines/transitions.ts';
import { resultOf } from './requests.ts';
import type { Ending, TaskState } from './task-state.ts';
import { expiryOf } from './time-limits.ts';
import { replyOf } from './turns.ts';

/** What a task must do next. Being pure, it gives a restarted server the same answer. */
export function decide(state: TaskState, now: number): Action {
  const { record, calls, ending, step, spec } = state;
  if (isFinished(record.status)) return { kind: 'rest' };
  const expiry = !ending && expiryOf(state, now);
  if (expiry) return append(expiry);
  if (record.approval) return { kind: 'rest' };

  const [open] = calls;
  if (open?.intent) return { kind: 'recover_call', open, intent: open.intent };
  if (ending) return tidyUp(state, ending);
  if (open) return { kind: 'call_tool', open };

  if (spec.apply) return continueApplying(state, spec.apply);
  const settingUp = spec.setup && state.rounds.size === 0 && continueSetup(state, spec.setup);
  if (settingUp) return settingUp;

  const { cache } = state;
  const mayReuse = spec.pipeline.cache_hours && !spec.retry_of && state.rounds.size === 0;
  if (mayReuse && !cache) return { kind: 'consult_cache' };
  if (cache?.hit)
    return {
      kind: 'finish',
      draft: { type: 'task.succeeded', summary: summarize(replyOf(state)) },
    };

  if (step !== undefined) return continueStep(state, step, now);
  return state.openChildren.length > 0 ? { kind: 'rest' } : followPipeline(state);
}

/** An undo or a merge is a task of one call, so it survives a crash and can itself be undone. */
function continueApplying(state: TaskState, changes: ChangeSet): Action {
  const result = resultOf(state, 'apply');
  if (!result) return request(state, 'apply', 'apply_changes', changes);
  if (result.status !== 'ok') return fail(result.output);
  return { kind: 'finish', draft: { type: 'task.succeeded', summary: result.output } };
}

function continueSetup(state: TaskState, setup: Check): Action | undefined {
  const result = resultOf(state, 'setup');
  if (!result) return requestCommand(state, 'setup', setup);
  return result.status === 'ok' ? undefined : fail(`setup_command failed.\n${result.output}`);
}

/** Every call gets its one result, and every child ends, before the task does. */
function tidyUp(state: TaskState, ending: Ending): Action {
  if (state.calls.length > 0) {
    const unrun = {
      status: 'cancelled',
      output: `Not run: ${ending.contested ? 'an earlier call must wait' : 'the task ended'}.`,
      duration_ms: 0,
    } as const;
    return append(
      ...state.calls.map(({ call }) => {
        return { type: 'tool.executed', call_id: call.id, tool: call.tool, ...unrun } as const;
      }),
    );
  }
  if (state.openChildren.length > 0) return { kind: 'stop_children' };
  const { status, failure } = ending;
  const summary = summarize(ending.summary);
  return { kind: 'finish', draft: { type: `task.${status}`, summary, failure } };
}
