import * as z from 'zod';
import { INTENTS } from './intents.ts';
import { ROLES } from './roles.ts';
import { asMap, Name, oneOrMore, Timeout } from './scalars.ts';
import { CommandLine } from './tools.ts';

export const Intent = z.enum(INTENTS);

/** Where an outcome can lead besides a step. */
export const ENDINGS = ['succeed', 'fail'];

/** What a step can be given besides the results of steps. */
export const SOURCES = ['goal', 'project', 'checks', 'hits', 'files', 'diff', 'previous'] as const;

/** All of its parts must hold. */
export const Condition = z.strictObject(
  {
    intent: oneOrMore(Intent).optional().describe("The task's intent is one of these."),
    mentions: oneOrMore(z.string().min(1)).optional().describe('The goal holds one of these.'),
    attached: z.boolean().optional().describe('Whether input was piped in.'),
    changed: oneOrMore(z.string().min(1))
      .optional()
      .describe('The task has changed a file that these match. Written as in .gitignore.'),
  },
  asMap('changed: src/'),
);
export type Condition = z.infer<typeof Condition>;

const inputs = (...usual: string[]) =>
  z
    .array(Name)
    .default(usual)
    .describe(`The results of steps, by name, or any of: ${SOURCES.join(', ')}.`);

const work = {
  agent: oneOrMore(Name).describe('Of several, the first that has room.'),
  prompt: z.string().optional().describe('What to do in this step. It is sent as it stands.'),
  inputs: inputs('project', 'goal', 'previous'),
};

const flow = {
  max_rounds: z.int().min(1).max(1000).optional().describe('How often it may be entered.'),
  next: z
    .record(Name, Name, asMap('OUTCOME: STEP'))
    .describe(`For each outcome, a step or: ${ENDINGS.join(', ')}.`),
};

const atOnce = z.int().min(1).max(50).default(8).describe('The most agents at a time.');

export const Work = z.strictObject(work);
export type Work = z.infer<typeof Work>;

export const AgentStep = z.strictObject({
  ...work,
  plan: z
    .strictObject({
      split_above: z.int().nonnegative().default(4).describe('A longer plan is shared out.'),
      at_once: atOnce,
    })
    .optional()
    .describe('The step carries out the newest plan.'),
  ...flow,
});
export type AgentStep = z.infer<typeof AgentStep>;

export const ParallelStep = z.strictObject({
  parallel: z.record(Name, Work).describe('Each runs as a child task.'),
  at_once: atOnce,
  ...flow,
});
export type ParallelStep = z.infer<typeof ParallelStep>;

const CheckStep = z.strictObject({
  check: z.literal('tests', 'it takes only "tests"; for a command, use run'),
  ...flow,
});

export const CommandStep = z.strictObject({
  run: CommandLine.describe("The policy judges it like an agent's command."),
  timeout_ms: Timeout.default(600_000),
  ...flow,
});
export type CommandStep = z.infer<typeof CommandStep>;

export const GateStep = z.strictObject({
  ask: z.string().min(1).describe('A question for a person.'),
  inputs: inputs('previous'),
  ...flow,
});
export type GateStep = z.infer<typeof GateStep>;

const BranchStep = z.strictObject({ when: Condition, ...flow });

export const Step = z.union([
  AgentStep,
  ParallelStep,
  CheckStep,
  CommandStep,
  GateStep,
  BranchStep,
]);
export type Step = z.infer<typeof Step>;

const heading = {
  id: Name.describe("The file's name, without its ending."),
  summary: z.string().min(1).max(500),
};

export const PipelineDefinition = z.strictObject({
  ...heading,
  intent: Intent.optional().describe('Recognised from the goal, if it is left out.'),
  role: z.enum(ROLES).default('executor').describe('The role of a task that names none.'),
  cache_hours: z
    .number()
    .positive()
    .max(24 * 365)
    .optional()
    .describe('How long its answer is reused for the same request on the same files.'),
  start: Name.optional().describe('Defaults to the first step.'),
  steps: z.record(Name, Step, asMap('NAME: { agent: coder, next: { done: succeed } }')),
});
export type PipelineDefinition = z.infer<typeof PipelineDefinition>;

/** A pipeline that stands for another. The choice is made once, when a task is submitted. */
export const PipelineChoice = z.strictObject({
  ...heading,
  choose: z.array(z.strictObject({ when: Condition.omit({ changed: true }), pipeline: Name })),
  otherwise: Name,
});
export type PipelineChoice = z.infer<typeof PipelineChoice>;

/** `.agency/pipelines/ID.yaml` */
export const PipelineFile = z.union([PipelineDefinition, PipelineChoice]);
export type PipelineFile = z.infer<typeof PipelineFile>;
