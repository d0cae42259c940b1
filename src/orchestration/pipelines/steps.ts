import type { CommandStep, GateStep, Step } from '../../protocol/pipelines.ts';
import { type Action, append, requestCommand } from '../actions.ts';
import { continueChecks, exitOf } from '../gate/checks.ts';
import { continueFanOut } from '../jobs/fan-out.ts';
import { jobsOf } from '../jobs/jobs.ts';
import { resultOf } from '../requests.ts';
import type { TaskState } from '../task-state.ts';
import { continueAgent } from './agent-step.ts';
import { stepNamed } from './exits.ts';

/** The next thing to do within a step. A branch has none: it ends as it is entered. */
export function continueStep(state: TaskState, id: string, now: number): Action {
  const step = stepNamed(state.spec.pipeline, id) as Step;
  if ('run' in step) return continueCommand(state, id, step);
  if ('ask' in step) return continueGate(state, id, step);
  if (!('agent' in step || 'parallel' in step)) return continueChecks(state, id);

  const jobs = jobsOf(state, step);
  if (jobs || 'parallel' in step) return continueFanOut(state, id, step, jobs ?? []);
  const agent = state.agent && state.spec.agents[state.agent];
  return agent ? continueAgent(state, id, agent, now) : { kind: 'brief_agent', step };
}

function continueCommand(state: TaskState, id: string, { run, timeout_ms }: CommandStep): Action {
  const result = resultOf(state, 'step');
  if (!result) return requestCommand(state, 'step', { command: run, timeout_ms });
  if (result.status === 'interrupted') {
    const title = `Run this again? $ ${run}`;
    return { kind: 'ask_person', approval: { kind: 'repeat', title, reason: result.output } };
  }
  const outcome = exitOf(result) === 'passed' ? 'passed' : 'failed';
  return append({ type: 'step.finished', step: id, outcome, summary: result.output });
}

function continueGate({ answer }: TaskState, id: string, step: GateStep): Action {
  if (!answer) return { kind: 'open_gate', step };
  const { decision, by, note } = answer;
  const said = `The user (${by}) said ${decision === 'approved' ? 'yes' : 'no'} to: ${step.ask}`;
  const summary = note ? `${said}\n${note}` : decision === 'approved' ? '' : said;
  return append({ type: 'step.finished', step: id, outcome: decision, summary });
}
