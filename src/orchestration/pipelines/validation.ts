import { canEdit, verdictsOf } from '../../agents/output.ts';
import type { AgentDefinition } from '../../protocol/agents.ts';
import type { Problem } from '../../protocol/issues.ts';
import { LIMITS } from '../../protocol/limits.ts';
import {
  ENDINGS,
  type PipelineDefinition,
  SOURCES,
  type Step,
  type Work,
} from '../../protocol/pipelines.ts';
import { CHECK_OUTCOMES } from '../gate/verdict.ts';
import { agentsAt, candidatesFor, carriesOutPlan, startOf, stepNamed, targetOf } from './exits.ts';

export interface Roster {
  ids: readonly string[];
  get(id: string): AgentDefinition;
}

/** All that would make a pipeline go wrong, or go on for ever. */
export function problemsIn(pipeline: PipelineDefinition, agents: Roster): Problem[] {
  const ids = Object.keys(pipeline.steps);
  if (ids.length === 0 || ids.length > LIMITS.pipelineSteps) {
    return [{ path: ['steps'], message: `give from 1 to ${LIMITS.pipelineSteps} steps` }];
  }
  const inEachStep = (find: (step: Step, id: string) => Problem[]) =>
    Object.entries(pipeline.steps).flatMap(([id, step]) => below(['steps', id], find(step, id)));

  // Each of these makes sense only once those before it have found nothing.
  const passes = [
    () => [
      ...unknown('step', [startOf(pipeline)], ids, ['start']),
      ...inEachStep((step, id) => namesIn(step, id, ids, agents)),
    ],
    () => inEachStep((step) => exitsOf(step, pipeline, agents)),
    () => unboundedLoop(pipeline),
    () => unreachable(pipeline),
    () => uncacheable(pipeline, agents),
  ];
  return passes.reduce<Problem[]>((found, pass) => (found.length > 0 ? found : pass()), []);
}

function uncacheable(pipeline: PipelineDefinition, agents: Roster): Problem[] {
  const acts = (step: Step) => 'ask' in step || agentsAt(step).map(agents.get).some(canEdit);
  const [id] = Object.entries(pipeline.steps).find(([, step]) => acts(step)) ?? [];
  if (!pipeline.cache_hours || !id) return [];
  const message = `step ${id} edits files or asks a person, which an old answer cannot stand in for`;
  return [{ path: ['cache_hours'], message }];
}

function below(prefix: PropertyKey[], problems: Problem[]): Problem[] {
  return problems.map(({ path, message }) => ({ path: [...prefix, ...path], message }));
}

export function unknown(
  noun: string,
  names: readonly string[],
  known: readonly string[],
  path: PropertyKey[],
): Problem[] {
  return names
    .filter((name) => !known.includes(name))
    .map((name) => ({
      path,
      message: `there is no ${noun} "${name}"; use one of: ${known.join(', ')}`,
    }));
}

function namesIn(step: Step, id: string, ids: string[], agents: Roster): Problem[] {
  const inputsOf = ({ inputs }: Pick<Work, 'inputs'>) =>
    unknown('input', inputs, [...SOURCES, ...ids], ['inputs']);
  const inWork = (work: Work) => [
    ...unknown('agent', candidatesFor(work), agents.ids, ['agent']),
    ...inputsOf(work),
  ];
  const branches = Object.entries('parallel' in step ? step.parallel : {});
  const isEmpty = 'parallel' in step && branches.length === 0;
  const isTaken = [...ENDINGS, ...SOURCES].includes(id);
  return [
    ...(isTaken ? [{ path: [], message: 'this word has a meaning of its own; rename it' }] : []),
    ...(isEmpty ? [{ path: ['parallel'], message: 'name at least one branch' }] : []),
    ...('agent' in step ? inWork(step) : 'ask' in step ? inputsOf(step) : []),
    ...branches.flatMap(([name, work]) => below(['parallel', name], inWork(work))),
    ...Object.entries(step.next).flatMap(([outcome, target]) =>
      unknown('step', [target], [...ids, ...ENDINGS], ['next', outcome]),
    ),
  ];
}

function exitsOf(step: Step, pipeline: PipelineDefinition, agents: Roster): Problem[] {
  const agentsOf = (each: Step) => agentsAt(each).map(agents.get);
  const verdicts = agentsOf(step).map(verdictsOf);
  if (new Set(verdicts.map(String)).size > 1) {
    return [{ path: [], message: 'the agents of one step must have the same verdicts' }];
  }
  const plans = (each: Step) =>
    'agent' in each && agentsOf(each).some(({ output }) => output === 'plan');
  if (carriesOutPlan(step) && !Object.values(pipeline.steps).some(plans)) {
    return [{ path: ['plan'], message: 'no step makes a plan; add one for the planner' }];
  }

  const outcomes = outcomesOf(step, verdicts[0] ?? []);
  const known = new Set([...outcomes, ...(step.max_rounds ? ['exhausted'] : [])]);
  const strange = Object.keys(step.next).flatMap((outcome) =>
    unknown('outcome', [outcome], [...known], ['next', outcome]),
  );
  const lost = outcomes.find((outcome) => !targetOf(step, outcome));
  if (strange.length > 0 || !lost) return strange;
  return [{ path: ['next'], message: `say where "${lost}" leads` }];
}

function outcomesOf(step: Step, verdicts: string[]): readonly string[] {
  if ('agent' in step) return step.plan ? [...verdicts, 'replan', 'failed'] : verdicts;
  if ('parallel' in step) return [...verdicts, 'failed'];
  if ('check' in step) return CHECK_OUTCOMES;
  if ('run' in step) return ['passed', 'failed'];
  return 'ask' in step ? ['approved', 'rejected'] : ['yes', 'no'];
}

/** A step with `max_rounds` ends every loop through it, except one through its `exhausted`. */
function unboundedLoop(pipeline: PipelineDefinition): Problem[] {
  const cleared = new Set<string>();
  const visit = (id: string, trail: string[]): Problem | undefined => {
    const step = stepNamed(pipeline, id);
    if (!step || cleared.has(id)) return undefined;
    const here = [...trail, id];
    for (const [outcome, target] of Object.entries(step.next)) {
      if (step.max_rounds && outcome !== 'exhausted') continue;
      if (here.includes(target)) {
        const loop = [...here.slice(here.indexOf(target)), target].join(' → ');
        const message = `the loop ${loop} has no bound; give one of its steps a max_rounds whose "exhausted" leaves it`;
        return { path: ['steps', id, 'next', outcome], message };
      }
      const problem = visit(target, here);
      if (problem) return problem;
    }
    cleared.add(id);
    return undefined;
  };
  return Object.keys(pipeline.steps)
    .flatMap((id) => visit(id, []) ?? [])
    .slice(0, 1);
}

function unreachable(pipeline: PipelineDefinition): Problem[] {
  const reached = new Set([startOf(pipeline)]);
  for (const id of reached) {
    for (const target of Object.values(stepNamed(pipeline, id)?.next ?? {})) reached.add(target);
  }
  const idle = Object.keys(pipeline.steps).filter((id) => !reached.has(id));
  return [
    ...idle.map((id) => ({ path: ['steps', id], message: 'no outcome leads to this step' })),
    ...(reached.has('succeed') ? [] : [{ path: ['steps'], message: 'nothing leads to "succeed"' }]),
  ];
}
