import { canEdit } from '../agents/output.ts';
import { recogniseIntent } from '../orchestration/intent.ts';
import { holds } from '../orchestration/pipelines/condition.ts';
import { agentsIn, candidatesFor, workIn } from '../orchestration/pipelines/exits.ts';
import { problemsIn } from '../orchestration/pipelines/validation.ts';
import type { AgentDefinition } from '../protocol/agents.ts';
import { AgencyError } from '../protocol/errors.ts';
import { type Intent, onlyReads } from '../protocol/intents.ts';
import { describeProblem } from '../protocol/issues.ts';
import type { NewTask } from '../protocol/methods.ts';
import type { PipelineDefinition } from '../protocol/pipelines.ts';
import { covers, type Role } from '../protocol/roles.ts';
import type { TaskSpec } from '../protocol/task.ts';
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
  const wish = lead ? plainest(!reads) : within(recognised, reads ? false : undefined);

  const pipeline = withLead(choose(request, wish, definitions), lead, definitions);
  const steps = Object.values(pipeline.steps);
  const named = agentsIn(pipeline).map(agents.get);
  const writes = named.some(canEdit) || named.length === 0 || steps.some((step) => 'check' in step);
  const plans = steps.some((step) => 'plan' in step && step.plan);
  const specialists = plans ? [...agents.files.keys()].map(agents.get).filter(canEdit) : [];
  return {
    pipeline,
    agents: [...new Set([...named, ...specialists])],
    intent: pipeline.intent ?? within(recognised, writes),
    role: usualRole(request.pipeline, pipeline),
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

function plainest(writes: boolean): Intent {
  return writes ? 'change' : 'question';
}

/** The intent, unless it is of the wrong kind for work that `writes` or does not. */
function within(intent: Intent, writes: boolean | undefined): Intent {
  return writes === onlyReads(intent) ? plainest(writes) : intent;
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
  for (const work of Object.values(changed.steps).flatMap(workIn)) {
    if (candidatesFor(work)[0] === replaced) work.agent = lead.id;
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
