import * as z from 'zod';
import { INTENTS } from './intents.ts';
import { ROLES } from './roles.ts';
import { Name } from './scalars.ts';

export const AgentDefinition = z.strictObject({
  id: Name,
  summary: z.string(),
  instructions: z.string().describe('The system prompt.'),
  tools: z.array(Name).describe("The task's role may narrow these."),
  max_steps: z.int().positive().default(200).describe('The most model calls in one task.'),
});
export type AgentDefinition = z.infer<typeof AgentDefinition>;

/** Where an outcome can lead besides a step. With `review`, a person picks one of the others. */
export const ENDINGS = ['succeed', 'fail', 'review'];

const target = Name.describe(`A step, or one of: ${ENDINGS.join(', ')}.`);
const max_rounds = z.int().positive().default(1).describe('How often the step may be entered.');

const AgentStep = z.strictObject({
  agent: Name,
  max_rounds,
  next: z.strictObject({ done: target }),
});

const CheckStep = z.strictObject({
  check: z.literal('tests'),
  max_rounds,
  next: z.strictObject({
    passed: target,
    failed: target,
    absent: target,
    unrunnable: target,
    old_failures: target,
    weakened: target,
  }),
});

export const Step = z.union([AgentStep, CheckStep]);
export type Step = z.infer<typeof Step>;

export const Outcome = z.enum([
  ...AgentStep.shape.next.keyof().options,
  ...CheckStep.shape.next.keyof().options,
]);
export type Outcome = z.infer<typeof Outcome>;

export const Intent = z.enum(INTENTS);

export const PipelineDefinition = z
  .strictObject({
    id: Name,
    summary: z.string(),
    intent: Intent,
    role: z.enum(ROLES).describe('The role of a task that names none.'),
    start: Name,
    steps: z.record(Name, Step),
  })
  .superRefine(({ start, steps }, context) => {
    const demand = (name: string, known: string[], path: string[]) => {
      if (known.includes(name)) return;
      context.addIssue({ code: 'custom', path, message: `use one of: ${known.join(', ')}` });
    };
    const ids = Object.keys(steps);
    demand(start, ids, ['start']);
    for (const [id, step] of Object.entries(steps)) {
      for (const [outcome, name] of Object.entries(step.next)) {
        demand(name, [...ids, ...ENDINGS], ['steps', id, 'next', outcome]);
      }
    }
  });
export type PipelineDefinition = z.infer<typeof PipelineDefinition>;
