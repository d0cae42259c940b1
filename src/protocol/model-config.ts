import * as z from 'zod';
import { Name, Timeout, VariableName } from './scalars.ts';

export const Api = z.enum(['openai-chat', 'openai-responses', 'anthropic', 'google']);
export type Api = z.infer<typeof Api>;

export const ModelName = z
  .string()
  .regex(/^[\w.-]+\/\S+$/, 'write it as PROVIDER/MODEL, such as anthropic/claude-sonnet-5-6');

export const BaseUrl = z
  .url({ protocol: /^https?$/, error: 'write a full URL, such as http://127.0.0.1:8080/v1' })
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'keep credentials out of it; use api_key_env');

export const ProviderConfig = z.strictObject({
  api: Api.describe('The wire format that the server speaks.'),
  base_url: BaseUrl.optional().describe("Defaults to the URL of the format's own vendor."),
  api_key_env: VariableName.optional().describe(
    'The environment variable that holds the key. Leave it out if none is needed.',
  ),
});
export type ProviderConfig = z.infer<typeof ProviderConfig>;

const dollars = z.number().nonnegative();
const rates = {
  input: dollars,
  output: dollars,
  cache_read: dollars.optional(),
  cache_write: dollars.optional(),
};

export const Price = z
  .strictObject({
    ...rates,
    tiers: z
      .array(z.strictObject({ above_input_tokens: z.int().positive(), ...rates }))
      .optional()
      .describe('Rates for long requests, in rising order.'),
  })
  .describe('US dollars for a million tokens.');
export type Price = z.infer<typeof Price>;

export const Style = z.enum(['precise', 'balanced', 'creative']);

export const ModelConfig = z.strictObject({
  primary: ModelName,
  fallback: z.array(ModelName).optional().describe('Tried in order while the primary is down.'),
  style: Style.optional(),
  timeout_ms: Timeout.optional().describe('How long a stream may stay silent.'),
  context_window: z.int().positive().optional().describe("The primary's window, in tokens."),
  max_output_tokens: z.int().positive().optional(),
  price: Price.optional(),
});
export type ModelConfig = z.infer<typeof ModelConfig>;

/** The part of the user's config that is about models. */
export const ModelSettings = z.strictObject({
  providers: z.record(Name, ProviderConfig).default({}),
  models: z
    .record(Name, z.union([ModelName, ModelConfig]))
    .default({})
    .describe('The model for each agent id, or for "default".'),
});
export type ModelSettings = z.infer<typeof ModelSettings>;
