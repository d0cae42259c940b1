import * as z from 'zod';
import { Api, CustomHeaders, Price, Style } from './model-config.ts';

/** Says where a key command is written. Its text may hold a secret, and stays out of the log. */
export const KeyCommand = z.object({
  config_file: z.string(),
  digest: z.string(),
  ttl_ms: z.number(),
});
export type KeyCommand = z.infer<typeof KeyCommand>;

/** All that is needed to call one model, except the key. */
export const Route = z.object({
  name: z.string().describe('PROVIDER/MODEL'),
  api: Api,
  base_url: z.string(),
  region: z.string().optional(),
  key_env: z.string().optional().describe('The variable that holds the key.'),
  key_command: KeyCommand.optional(),
  headers: CustomHeaders.optional(),
  fingerprints: z
    .record(z.string(), z.string())
    .describe('Of the key and the network variables, by which a restarted server knows them.'),
  style: Style,
  timeout_ms: z.number(),
  prompt_template: z.string().optional(),
  context_window: z.number().optional(),
  max_output_tokens: z.number().optional(),
  price: Price.optional(),
  above_input_tokens: z
    .number()
    .optional()
    .describe('It serves requests larger than this, up to where other routes take over.'),
});
export type Route = z.infer<typeof Route>;

/** The models that one agent of one task may call. */
export const AgentModels = z.object({
  routes: z.array(Route).describe('For each size of request, the primary and its fallbacks.'),
  outage_limit_ms: z.number().describe('How long to wait before a person is asked.'),
});
export type AgentModels = z.infer<typeof AgentModels>;

export const Usage = z.object({
  input_tokens: z.number().describe('Cached ones are counted apart.'),
  cache_read_tokens: z.number(),
  cache_write_tokens: z.number(),
  output_tokens: z.number(),
  cost_usd: z.number().nullable().describe('Null if a price is unknown.'),
});
export type Usage = z.infer<typeof Usage>;

const attempt = { agent: z.string(), model: z.string() };

export const ModelCalled = z.object({ ...attempt, usage: Usage, duration_ms: z.number() });

export const ModelFailed = z.object({
  ...attempt,
  error: z.string(),
  failure: z.enum(['transient', 'timeout', 'permanent']),
  duration_ms: z.number(),
  sent: z.literal(false).optional().describe('False if no request was sent.'),
  retry_at: z.string().optional(),
});
export type ModelFailed = z.infer<typeof ModelFailed>;

/** Signatures and the like, which go back unchanged to the model that wrote them. */
const opaque = z.record(z.string(), z.record(z.string(), z.unknown())).optional();

export const ToolCall = z.object({
  id: z.string(),
  tool: z.string(),
  input: z.unknown().describe('The raw text, if the model did not write JSON.'),
});
export type ToolCall = z.infer<typeof ToolCall>;

export const Part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), opaque }),
  z.object({ type: z.literal('reasoning'), text: z.string(), opaque }),
  z.object({ type: z.literal('call'), ...ToolCall.shape, opaque }),
]);
export type Part = z.infer<typeof Part>;
