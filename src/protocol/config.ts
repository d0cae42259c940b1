import * as z from 'zod';
import { PolicyRules } from './policy.ts';

export const Api = z.enum(['openai-chat', 'openai-responses', 'anthropic', 'google']);
export type Api = z.infer<typeof Api>;

export const Name = z
  .string()
  .regex(/^[a-z][\w.-]*$/i, 'use letters, digits, "-", "_" and ".", and start with a letter');

export const ModelName = z
  .string()
  .regex(/^[\w.-]+\/\S+$/, 'write it as PROVIDER/MODEL, such as anthropic/claude-sonnet-5-6');

export const BaseUrl = z
  .url({ protocol: /^https?$/, error: 'write a full URL, such as http://127.0.0.1:8080/v1' })
  .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'keep credentials out of it; use api_key_env');

const VariableName = z
  .string()
  .regex(/^[A-Za-z_]\w*$/, 'give the name of an environment variable, not its value');

const Port = z.int().min(1).max(65535);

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

const MAX_TIMER_MS = 24 * 60 * 60 * 1000;
export const Timeout = z.int('give a whole number of milliseconds').positive().max(MAX_TIMER_MS);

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

export const SandboxConfig = z.strictObject({
  memory_mb: z
    .int()
    .nonnegative()
    .default(8192)
    .describe('The limit of each process, or 0 for none.'),
  hide: z
    .array(z.string().regex(/^(\/|~\/)./, 'start the path with / or ~/'))
    .default([])
    .describe('More files and folders that agents must not read.'),
});
export type SandboxConfig = z.infer<typeof SandboxConfig>;

/** `$AGENCY_HOME/config.yaml` */
export const UserConfig = z.strictObject({
  providers: z.record(Name, ProviderConfig).default({}),
  models: z
    .record(Name, z.union([ModelName, ModelConfig]))
    .default({})
    .describe('The model for each agent id, or for "default".'),
  sandbox: SandboxConfig.prefault({}),
  server: z
    .strictObject({
      port: Port.optional().describe('Defaults to a free port.'),
      max_running_tasks: z.int().positive().default(100),
      snapshot_quota_mb: z
        .int()
        .positive()
        .default(2048)
        .describe('The most that snapshots of all projects take in the store.'),
      resume_within_minutes: z
        .number()
        .nonnegative()
        .default(60)
        .describe('Work that was interrupted longer ago than this waits for a person.'),
    })
    .prefault({}),
});
export type UserConfig = z.infer<typeof UserConfig>;

const asMap = (example: string) => ({
  error: ({ code }: { code: string }) =>
    code === 'invalid_type' ? `write it as { ${example} }` : undefined,
});

const ShellCommand = z.string().trim().min(1);

export const CheckConfig = z.strictObject(
  {
    name: z.string().min(1).max(100).optional(),
    command: ShellCommand.describe("Runs in the project's root, and passes by exiting with 0."),
    paths: z
      .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
      .optional()
      .describe('It runs only if a file that these match has changed. Written as in .gitignore.'),
    timeout_ms: Timeout.optional().describe('Defaults to test_timeout_ms.'),
    lease: Name.optional().describe('Checks with the same lease, in any task, take turns.'),
  },
  asMap('command: npm run lint'),
);

/** What a project may ask for beyond the sandbox's defaults, once it is trusted. */
export const Openings = z.strictObject({
  services: z
    .record(
      Name,
      z.strictObject({ port: Port, host: z.string().min(1).optional() }, asMap('port: 5432')),
    )
    .default({})
    .describe('Servers that commands reach at the same port of localhost. Needs `agency trust`.'),
  hosts: z
    .array(
      z
        .string()
        .toLowerCase()
        .regex(/^(\*\.)?[\w-]+(\.[\w-]+)*(:\d+)?$/, 'write it as NAME, NAME:PORT or *.NAME'),
    )
    .default([])
    .describe('Hosts that every command may reach. Needs `agency trust`.'),
  pass_env: z
    .array(VariableName)
    .default([])
    .describe('Your variables that commands get. Needs `agency trust`.'),
});
export type Openings = z.infer<typeof Openings>;

/** `.agency/config.yaml` */
export const ProjectConfig = z.strictObject({
  test_command: ShellCommand.optional().describe(
    'Exits with 0 when the project is sound. Detected if this and `checks` are left out.',
  ),
  test_timeout_ms: Timeout.default(600_000),
  checks: z.array(CheckConfig).max(200).default([]).describe('Lint, types and tests, by path.'),
  setup_command: ShellCommand.optional().describe('Runs first in each new worktree.'),
  policy: PolicyRules.prefault({}).describe('Its `allow` needs `agency trust`.'),
  ...Openings.shape,
});
export type ProjectConfig = z.infer<typeof ProjectConfig>;
