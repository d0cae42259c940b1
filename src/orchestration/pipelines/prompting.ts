import { tagged } from '../../agents/briefing.ts';
import { describeOutput, formatOf } from '../../agents/output.ts';
import { describePlan } from '../../agents/plans.ts';
import type { AgentStep, GateStep } from '../../protocol/pipelines.ts';
import type { ApprovalDraft, TaskAgent } from '../../protocol/task.ts';
import { workersOf } from '../jobs/jobs.ts';
import type { Drive } from '../runtime.ts';
import { conversationOf, type TaskState } from '../task-state.ts';
import { candidatesFor } from './exits.ts';
import { gatherInputs, joined, type Section } from './inputs.ts';
import { planOf } from './proofs.ts';

/** Picks the step's agent, and tells it those of the step's inputs that it has not heard. */
export async function briefAgent(step: AgentStep, drive: Drive): Promise<void> {
  const { runtime, team, journal } = drive;
  const { state } = journal;
  const candidates = candidatesFor(step).map((id) => state.spec.agents[id] as TaskAgent);
  const agent =
    candidates.find(({ id }) => state.conversations.has(id)) ??
    runtime.load.pick(team.teamId, candidates);

  const { told, messages } = conversationOf(state, agent.id);
  const plan = planOf(state);
  const sections = [
    ...(await gatherInputs(step.inputs, drive)),
    { text: plan ? `Carry out this plan:\n${tagged('plan', describePlan(plan))}` : '' },
    { key: `prompt ${state.step}`, text: step.prompt ?? '' },
    { key: `output ${agent.id}`, text: describeOutput(agent, workersOf(state.spec)) },
    ...resumption(state, messages.length > 0),
  ].filter(({ key, text, author }: Section) => {
    return text && author !== agent.id && !(key && told.has(key));
  });

  const { text, logs } = joined(sections);
  const inputs = sections.flatMap(({ key }) => key ?? []);
  await journal.commit([
    {
      type: 'agent.prompted',
      agent: agent.id,
      text: text || 'Go on.',
      inputs,
      logs,
      format: formatOf(agent),
    },
  ]);
}

function resumption({ spec, stoppedBy }: TaskState, wasAtWork: boolean): Section[] {
  const key = `retry ${spec.retry_of}`;
  const since = 'Files may have changed since, so read again what you rely on, and go on.';
  return [
    { key, text: stoppedBy && wasAtWork ? `The work was stopped: ${stoppedBy}\n${since}` : '' },
    { key: `${key} note`, text: spec.note ? `The user adds: ${spec.note}` : '' },
  ];
}

export async function questionAt({ ask, inputs }: GateStep, drive: Drive): Promise<ApprovalDraft> {
  const { text } = joined(await gatherInputs(inputs, drive));
  // The tags are for models.
  const reason = text
    .replace(/^<result of="(.*)">$/gm, '$1:')
    .replace(/^<\/?(result|diff)>\n?/gm, '');
  return { kind: 'gate', title: ask, reason: reason.trim() };
}
