import { finalWords, isGoingInCircles } from '../agents/conversation.ts';
import type { Check, TaskAgent } from '../protocol/task.ts';
import { isFinished, summarize } from '../protocol/task-record.ts';
import type { ChangeSet } from '../protocol/tools.ts';
import { type Action, append, fail, request, requestCommand } from './actions.ts';
import { continueChecks } from './gate/checks.ts';
import { followPipeline } from './pipeline.ts';
import { conversationOf, resultOf, type TaskState } from './task-state.ts';

const MAX_REPEATS = 8;

/** What a task must do next. Being pure, it gives a restarted server the same answer. */
export function decide(state: TaskState, now: number): Action {
  const { record, calls, ending, step, spec } = state;
  if (isFinished(record.status) || record.approval) return { kind: 'rest' };

  const [open] = calls;
  if (open?.intent) return { kind: 'recover_call', open, intent: open.intent };
  if (ending) return tidyUp(state, ending);
  if (open) return { kind: 'call_tool', open };

  if (spec.apply) return continueApplying(state, spec.apply);
  const settingUp = spec.setup && state.rounds.size === 0 && continueSetup(state, spec.setup);
  if (settingUp) return settingUp;

  if (step === undefined) {
    return state.openChildren.length > 0 ? { kind: 'rest' } : followPipeline(state);
  }
  const definition = spec.pipeline.steps[step];
  const agent = definition && 'agent' in definition && spec.agents[definition.agent];
  return agent ? continueAgent(state, step, agent, now) : continueChecks(state, step);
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

/** The agent loop: ask the model, answer its calls, and ask again until it makes none. */
function continueAgent(state: TaskState, step: string, agent: TaskAgent, now: number): Action {
  const conversation = conversationOf(state, agent.id);
  const words = finalWords(conversation);
  if (words?.trim() === '' && state.spec.intent === 'question') {
    return fail('The model gave no answer.');
  }
  if (words !== undefined) {
    return append({ type: 'step.finished', step, outcome: 'done', summary: summarize(words) });
  }
  if (isGoingInCircles(conversation, MAX_REPEATS)) {
    return fail(`No progress: the same calls had the same results ${MAX_REPEATS} times in a row.`);
  }
  if (conversation.replies >= agent.max_steps) {
    return fail(`The ${agent.id} did not finish in ${agent.max_steps} model calls.`);
  }

  const { outage } = conversation;
  if (!outage) return { kind: 'call_model', agent };
  if (!outage.retryAt) {
    const question = { title: 'Try the model again?', reason: outage.error };
    return { kind: 'ask_person', approval: { kind: 'outage', ...question } };
  }
  const until = Date.parse(outage.retryAt);
  return until > now ? { kind: 'sleep', until } : { kind: 'call_model', agent };
}

/** Every call gets its one result, and every child ends, before the task does. */
function tidyUp(state: TaskState, { status, summary }: NonNullable<TaskState['ending']>): Action {
  if (state.calls.length > 0) {
    const unrun = {
      status: 'cancelled',
      output: 'Not run: the task ended.',
      duration_ms: 0,
    } as const;
    return append(
      ...state.calls.map(({ call }) => {
        return { type: 'tool.executed', call_id: call.id, tool: call.tool, ...unrun } as const;
      }),
    );
  }
  if (state.openChildren.length > 0) return { kind: 'stop_children' };
  return { kind: 'finish', draft: { type: `task.${status}`, summary: summarize(summary) } };
}
