import * as z from 'zod';
import { INTENTS } from './intents.ts';
import { Name, oneOrMore, Timeout, VariableName } from './scalars.ts';

export const Api = z.enum([
  'openai-chat',
  'openai-responses',
  'anthropic',
  'google',
  'azure',
  'bedrock',
  'vertex',
]);
export type Api = z.infer<typeof Api>;

export const ModelName = z
  .string()
  .regex(/^[\w.-]+\/\S+$/, 'write it as PROVIDER/MODEL, such as anthropic/claude-sonnet-5-6');

export const BaseUrl = z
  .url({ protocol: /^https?$/, error: 'write a full URL, such as http://127.0.0.1:8080/v1' })
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'keep credentials out of it; use api_key_env');

/** It becomes part of a host's name, where `s3` would lead to a stranger's bucket. */
export const Region = z
  .string()
  .regex(/^[a-z]+((-[a-z]+)+-?\d+)?$/, 'name a region, such as us-east-1');
export const CloudProject = z.string().regex(/^\w[\w.:-]*$/, "give the project's id");
export const HeaderValue = z.string().regex(/^[ -~]*$/, 'use one line of ASCII');

const SECRET_HEADER = /(authorization|cookie|key|token|secret|password)$/i;

export const CustomHeaders = z
  .record(
    z.string().regex(/^[\w-]+$/, 'use letters, digits and "-"'),
    z.union([HeaderValue, z.strictObject({ env: VariableName })]),
  )
  .superRefine((headers, context) => {
    for (const [name, value] of Object.entries(headers)) {
      if (typeof value !== 'string' || !SECRET_HEADER.test(name)) continue;
      const message = "this would be stored in the task's log; write it as { env: VARIABLE }";
      context.addIssue({ code: 'custom', path: [name], message });
    }
  })
  .describe('Sent with each request. Write a secret value as { env: VARIABLE }.');

/** A provider as any caller may describe it. */
export const ProviderConfig = z.strictObject({
  api: Api.describe('The wire format that the server speaks.'),
  base_url: BaseUrl.optional().describe("Defaults to the URL of the format's own vendor."),
  api_key_env: VariableName.optional().describe(
    'The environment variable that holds the key. Leave it out if none is needed.',
  ),
  headers: CustomHeaders.optional(),
  region: Region.optional().describe('For bedrock and vertex.'),
  project: CloudProject.optional().describe('For vertex.'),
});
export type ProviderConfig = z.infer<typeof ProviderConfig>;

/** Only the user's own config may name a command, since it runs outside the sandbox. */
const OwnProviderConfig = ProviderConfig.extend({
  api_key_command: z.string().min(1).optional().describe('A shell command that prints the key.'),
  api_key_ttl_ms: Timeout.optional().describe('How long that key is kept. Five minutes if unset.'),
}).refine(({ api_key_env, api_key_command }) => !(api_key_env && api_key_command), {
  path: ['api_key_command'],
  error: 'give this or api_key_env, not both',
});
export type OwnProviderConfig = z.infer<typeof OwnProviderConfig>;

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

export const INSTRUCTIONS_PLACEHOLDER = '{{instructions}}';

const PromptTemplate = z
  .string()
  .max(100_000)
  .refine(
    (text) => text.split(INSTRUCTIONS_PLACEHOLDER).length === 2,
    `write ${INSTRUCTIONS_PLACEHOLDER} once, where the agent's instructions go`,
  )
  .refine(
    (text) => !/\{\{ ?\w+ ?\}\}/.test(text.replace(INSTRUCTIONS_PLACEHOLDER, '')),
    `the only placeholder is ${INSTRUCTIONS_PLACEHOLDER}`,
  )
  .describe(`The system prompt, with ${INSTRUCTIONS_PLACEHOLDER} for the agent's own.`);

const ModelOverrides = z.strictObject({
  style: Style.optional(),
  timeout_ms: Timeout.optional().describe('How long a stream may stay silent.'),
  prompt_template: PromptTemplate.optional(),
  context_window: z.int().positive().optional().describe('In tokens.'),
  max_output_tokens: z.int().positive().optional(),
  price: Price.optional(),
});

export const ModelConfig = z
  .strictObject({
    primary: ModelName,
    fallback: z.array(ModelName).optional().describe('Tried in order when the primary fails.'),
    ...ModelOverrides.shape,
  })
  .describe("The window, the output limit and the price are the primary's.");
export type ModelConfig = z.infer<typeof ModelConfig>;

const ModelChoice = z.union([ModelName, ModelConfig]);
export type ModelChoice = z.infer<typeof ModelChoice>;

const Intent = z.string().pipe(z.enum(INTENTS));

const RoutingRule = z
  .strictObject({
    agent: oneOrMore(Name).optional(),
    intent: oneOrMore(Intent)
      .optional()
      .describe(`One or more of: ${INTENTS.join(', ')}.`),
    above_input_tokens: z.int().nonnegative().optional(),
    up_to_input_tokens: z.int().positive().optional(),
    model: ModelChoice,
  })
  .refine((rule) => (rule.above_input_tokens ?? -1) < (rule.up_to_input_tokens ?? Infinity), {
    path: ['up_to_input_tokens'],
    error: 'make it more than above_input_tokens',
  });
export type RoutingRule = z.infer<typeof RoutingRule>;

/** The part of the user's config that is about models. */
export const ModelSettings = z.strictObject({
  providers: z.record(Name, OwnProviderConfig).default({}),
  models: z
    .record(Name, ModelChoice)
    .default({})
    .describe('The model for each agent id, or for "default".'),
  routing: z
    .array(RoutingRule)
    .max(100)
    .default([])
    .describe('Rules that come before `models`. The first whose conditions all hold wins.'),
  model_overrides: z
    .record(ModelName, ModelOverrides)
    .default({})
    .describe('Settings of one model, wherever it is used.'),
  ask_after_outage_minutes: z
    .number()
    .nonnegative()
    .default(60)
    .describe('How long a task waits for a model before it asks a person.'),
});
export type ModelSettings = z.infer<typeof ModelSettings>;
