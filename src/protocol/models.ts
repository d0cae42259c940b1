import * as z from 'zod';
import { Api, Price, Style } from './model-config.ts';

/** All that is needed to call one model, except the key. */
export const Route = z.object({
  name: z.string().describe('PROVIDER/MODEL'),
  api: Api,
  base_url: z.string(),
  key_env: z.string().optional().describe('The variable that holds the key.'),
  fingerprints: z
    .record(z.string(), z.string())
    .describe('Of the key and the network variables, by which a restarted server knows them.'),
  style: Style,
  timeout_ms: z.number(),
  context_window: z.number().optional(),
  max_output_tokens: z.number().optional(),
  price: Price.optional(),
});
export type Route = z.infer<typeof Route>;

/** The models that one agent of one task may call. */
export const AgentModels = z.object({
  routes: z.array(Route).describe('The primary model, then its fallbacks.'),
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
  failure: z.enum(['transient', 'timeout', 'permanent']).optional(),
  duration_ms: z.number().optional(),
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
