import { describeOutput, formatOf } from '../../agents/output.ts';
import type { AgentStep, GateStep } from '../../protocol/pipelines.ts';
import type { ApprovalDraft, TaskAgent } from '../../protocol/task.ts';
import { tagged } from '../../protocol/text.ts';
import { gatherBriefing } from '../context/briefing.ts';
import { gatherInputs, versionOf } from '../context/inputs.ts';
import { joined, type Section } from '../context/section.ts';
import { workersOf } from '../jobs/jobs.ts';
import { type Drive, ticketFor } from '../runtime.ts';
import { conversationOf, type TaskState } from '../task-state.ts';
import { candidatesFor } from './exits.ts';

/** Picks the step's agent, and tells it what of the step's inputs is news to it. */
export async function briefAgent(step: AgentStep, drive: Drive): Promise<void> {
  const { runtime, team, journal } = drive;
  const { state } = journal;
  const candidates = candidatesFor(step).map((id) => state.spec.agents[id] as TaskAgent);
  const agent =
    candidates.find(({ id }) => state.conversations.has(id)) ??
    runtime.load.pick(ticketFor(team, state.record), candidates);

  const { told } = conversationOf(state, agent.id);
  // A job's prompt has all of that already.
  const inputs = state.spec.job ? [] : await gatherBriefing(step.inputs, drive, told);
  const news = [...inputs, ...instructionsFor(state, step, agent)].filter(
    ({ topic = '', version = '', author }) => author !== agent.id && told.get(topic) !== version,
  );
  const { text, logs } = joined(news);
  const topics = news.flatMap(({ topic, version = '' }) => (topic ? [[topic, version]] : []));
  await journal.commit([
    {
      type: 'agent.prompted',
      agent: agent.id,
      text: text || 'Go on.',
      told: Object.fromEntries(topics),
      logs,
      format: formatOf(agent),
    },
  ]);
}

function instructionsFor(state: TaskState, step: AgentStep, agent: TaskAgent): Section[] {
  const { spec, plan, stoppedBy } = state;
  const toCarryOut = step.plan && plan;
  const since =
    'Files may have changed since, so read again what you rely on, repeat any call that was not run, and go on.';
  const sections = [
    toCarryOut && {
      topic: 'plan',
      version: versionOf(plan),
      text: `Carry out this plan:\n${tagged('plan', plan.summary)}`,
    },
    // Told again after the agent has worked in another step.
    { topic: 'prompt', version: state.step, text: step.prompt ?? '' },
    { topic: 'output', version: agent.id, text: describeOutput(agent, workersOf(spec)) },
    stoppedBy && { text: `The work was stopped: ${stoppedBy}\n${since}` },
    spec.note && { topic: 'note', version: spec.note, text: `The user adds: ${spec.note}` },
  ];
  return sections.flatMap((section) => section || []);
}

export async function questionAt({ ask, inputs }: GateStep, drive: Drive): Promise<ApprovalDraft> {
  const { text } = joined(await gatherInputs(inputs, drive));
  // The tags are for models.
  const reason = text
    .replace(/^<result of="(.*)">$/gm, '$1:')
    .replace(/^<\/?(result|diff)>\n?/gm, '');
  return { kind: 'gate', title: ask, reason: reason.trim() };
}
