import { canEdit, verdictsOf } from '../agents/output.ts';
import { recogniseIntent } from '../orchestration/intent.ts';
import { holds } from '../orchestration/pipelines/condition.ts';
import {
  agentsIn,
  candidatesFor,
  carriesOutPlan,
  runsChecks,
  workIn,
} from '../orchestration/pipelines/exits.ts';
import { problemsIn } from '../orchestration/pipelines/validation.ts';
import type { AgentDefinition } from '../protocol/agents.ts';
import { AgencyError } from '../protocol/errors.ts';
import { type Intent, onlyReads } from '../protocol/intents.ts';
import { describeProblem } from '../protocol/issues.ts';
import type { NewTask } from '../protocol/methods.ts';
import type { PipelineDefinition } from '../protocol/pipelines.ts';
import { covers, type Role } from '../protocol/roles.ts';
import type { TaskSpec } from '../protocol/task.ts';
import type { Masker } from '../workspace/masking/masker.ts';
import { BUILT_IN, type Definitions } from './definitions.ts';

/** Which pipeline a task follows, and with whom. */
export interface Cast {
  pipeline: PipelineDefinition;
  agents: AgentDefinition[];
  intent: Intent;
  /** That of a task that names none. */
  role: Role;
}

export function castFor(request: NewTask, definitions: Definitions): Cast {
  const { agents } = definitions;
  const lead = request.agent ? agents.get(request.agent) : undefined;
  const recognised = recogniseIntent(request.goal, request.attachment);
  const reads = request.role === 'reader' || (lead && !canEdit(lead));
  // Whoever names an agent wants just that one.
  const wish = lead ? (reads ? 'question' : 'change') : reads ? asReading(recognised) : recognised;

  const pipeline = withLead(choose(request, wish, definitions), lead, definitions);
  const named = agentsIn(pipeline).map(agents.get);
  const writes = named.some(canEdit) || named.length === 0 || runsChecks(pipeline);
  const plans = Object.values(pipeline.steps).some(carriesOutPlan);
  const specialists = plans ? [...agents.files.keys()].map(agents.get).filter(canEdit) : [];
  return {
    pipeline,
    agents: [...new Set([...named, ...specialists])],
    intent: pipeline.intent ?? (writes ? asWriting : asReading)(recognised),
    role: usualRole(request.pipeline.toLowerCase(), pipeline),
  };
}

/** A retry keeps the definitions that its task began with. */
export function castOfRetry(
  earlier: TaskSpec,
  agent: string | undefined,
  definitions: Definitions,
): Cast {
  const lead = agent ? definitions.agents.get(agent) : undefined;
  const agents = new Map<string, AgentDefinition>(Object.entries(earlier.agents));
  if (lead) agents.set(lead.id, lead);
  const roster = {
    ids: [...agents.keys()],
    get: (id: string) => agents.get(id) as AgentDefinition,
  };
  const pipeline = withLead(earlier.pipeline, lead, { agents: roster });
  return { pipeline, agents: [...agents.values()], intent: earlier.intent, role: earlier.role };
}

function asReading(intent: Intent): Intent {
  return onlyReads(intent) ? intent : 'question';
}

function asWriting(intent: Intent): Intent {
  return onlyReads(intent) ? 'change' : intent;
}

function choose(
  { pipeline: id, goal, attachment }: NewTask,
  intent: Intent,
  { pipelines }: Definitions,
) {
  const file = pipelines.get(id);
  if ('steps' in file) return file;
  const facts = { goal, intent, attached: Boolean(attachment?.trim()), changed: [] };
  const name = file.choose.find(({ when }) => holds(when, facts))?.pipeline ?? file.otherwise;
  const chosen = pipelines.get(name);
  if ('steps' in chosen) return chosen;
  throw new AgencyError(
    'config',
    `${id} chooses ${name}, which is a choice too. Name a pipeline with steps.`,
  );
}

/** Puts `lead` in the place of the first agent that edits, or else of the first of all. */
function withLead(
  pipeline: PipelineDefinition,
  lead: AgentDefinition | undefined,
  { agents }: { agents: Pick<Definitions['agents'], 'ids' | 'get'> },
): PipelineDefinition {
  if (!lead) return pipeline;
  const ids = agentsIn(pipeline);
  const replaced = ids.find((id) => canEdit(agents.get(id))) ?? ids[0];
  const changed = structuredClone(pipeline);
  for (const step of Object.values(changed.steps)) {
    const taken = workIn(step).filter((work) => candidatesFor(work).includes(replaced ?? ''));
    for (const work of taken) work.agent = lead.id;
    // The pipeline knows nothing of the newcomer's verdicts.
    const { done, ...others } = step.next;
    if (!done || taken.length === 0) continue;
    step.next = { ...Object.fromEntries(verdictsOf(lead).map((each) => [each, done])), ...others };
  }
  const [problem] = problemsIn(changed, agents);
  if (replaced && !problem) return changed;
  const reason = problem ? describeProblem(problem) : 'it has no agent';
  throw new AgencyError('invalid', `${lead.id} cannot work in ${pipeline.id}: ${reason}`);
}

/** A project's own `ask` must not get more than the one that its user knows. */
function usualRole(asked: string, { role }: PipelineDefinition): Role {
  const known = BUILT_IN.pipelines.ids.includes(asked) && BUILT_IN.pipelines.get(asked);
  return known && 'role' in known && covers(role, known.role) ? known.role : role;
}

/** The pipeline goes into the log, where a command with a placeholder would be of no use. */
export function demandNoSecrets(pipeline: PipelineDefinition, masker: Masker): void {
  for (const [id, step] of Object.entries(pipeline.steps)) {
    const texts = [
      'run' in step ? step.run : 'ask' in step ? step.ask : '',
      ...workIn(step).map(({ prompt = '' }) => prompt),
    ];
    if (texts.every((text) => !text || masker.mask(text) === text)) continue;
    const remedy = 'Read it from a file, or from a variable that pass_env names.';
    throw new AgencyError(
      'config',
      `Step ${id} of ${pipeline.id} holds what looks like a secret. ${remedy}`,
    );
  }
}
