import { Plan, type PlanStep } from '../protocol/plans.ts';

/** The form of a plan whose steps only these agents may take. */
export function planFor(agents: readonly string[]) {
  return Plan.superRefine(({ steps }, context) => {
    const refuse = (message: string, ...path: PropertyKey[]) =>
      context.addIssue({ code: 'custom', path: ['steps', ...path], message });
    const ids = steps.map(({ id }) => id);
    let sound = true;
    for (const [index, { id, after, agent }] of steps.entries()) {
      const unknown = after.find((other) => !ids.includes(other));
      const repeated = ids.indexOf(id) < index;
      if (repeated) refuse(`two steps have the id "${id}"`, index, 'id');
      if (unknown) refuse(`no step has the id "${unknown}"`, index, 'after');
      if (agent && !agents.includes(agent)) {
        refuse(`leave it out, or use one of: ${agents.join(', ')}`, index, 'agent');
      }
      sound &&= !repeated && !unknown;
    }
    const ordered = inOrder(steps);
    const stuck = steps.filter((step) => !ordered.includes(step)).map(({ id }) => id);
    if (sound && stuck.length > 0) refuse(`"after" goes in a circle among: ${stuck.join(', ')}`);
  });
}

/** As written, except that each step follows those it needs. Steps in a circle are left out. */
export function inOrder(steps: readonly PlanStep[]): PlanStep[] {
  const placed = new Map<string, PlanStep>();
  const isNext = ({ id, after }: PlanStep) =>
    !placed.has(id) && after.every((other) => placed.has(other));
  for (let step = steps.find(isNext); step; step = steps.find(isNext)) placed.set(step.id, step);
  return [...placed.values()];
}

export function describePlan(steps: readonly PlanStep[]): string {
  return steps.map((step) => `${step.id}: ${describeStep(step, true)}`).join('\n');
}

export function describeStep(
  { goal, files, after, agent, check }: PlanStep,
  inPlan = false,
): string {
  const facts = {
    Files: files.join(', '),
    After: inPlan && after.join(', '),
    Agent: inPlan && agent,
    'Must pass': check,
  };
  const lines = Object.entries(facts).flatMap(([name, fact]) => (fact ? `  ${name}: ${fact}` : []));
  return [goal, ...lines].join('\n');
}
