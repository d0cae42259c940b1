import * as z from 'zod';
import { Name } from './scalars.ts';

const OUTPUT_ADVICE =
  'use plan, review, or a schema such as { type: object, properties: { verdict: { enum: [ok, bad] } } }';

/** The part of JSON Schema that is safe to take from a repository: no patterns, no references. */
export const OutputSchema = z.strictObject({
  type: z.enum(['object', 'array', 'string', 'number', 'integer', 'boolean']).optional(),
  description: z.string().optional(),
  enum: z.array(z.string()).min(1).optional(),
  default: z.union([z.string(), z.number(), z.boolean()]).optional(),
  required: z.array(z.string()).optional(),
  get properties() {
    return z.record(z.string(), OutputSchema).optional();
  },
  get items() {
    return OutputSchema.optional();
  },
});
export type OutputSchema = z.infer<typeof OutputSchema>;

const BuiltInFormat = z.enum(['plan', 'review'], OUTPUT_ADVICE);
export const Format = z.enum([...BuiltInFormat.options, 'json']);

export const AgentLimits = z.strictObject({
  concurrency: z.int().positive().optional().describe('How many tasks it works on at once.'),
  calls_per_minute: z.int().positive().optional().describe('Model calls, in all of its tasks.'),
});
export type AgentLimits = z.infer<typeof AgentLimits>;

/** `.agency/agents/ID.yaml` */
export const AgentDefinition = z.strictObject({
  id: Name.describe("The file's name, without its ending."),
  summary: z.string().min(1).max(500).describe('One line, by which a planner picks it.'),
  instructions: z.string().optional().describe('The system prompt. Defaults to the summary.'),
  tools: z
    .array(Name)
    .default(['read_file', 'code_search', 'read_log'])
    .describe("The task's role may narrow these."),
  output: z
    .union([OutputSchema.extend({ type: z.literal('object', OUTPUT_ADVICE) }), BuiltInFormat])
    .optional()
    .describe('What its last reply must hold. The values of a `verdict` are the outcomes.'),
  max_steps: z.int().positive().default(200).describe('The most model calls in one task.'),
  limits: AgentLimits.prefault({}),
});
export type AgentDefinition = z.infer<typeof AgentDefinition>;
