import * as z from 'zod';
import { AgentLimits } from './agents.ts';
import { Budgets } from './budgets.ts';
import { EmbeddingsConfig } from './embeddings-config.ts';
import { ModelSettings } from './model-config.ts';
import { PolicyRules } from './policy.ts';
import { asMap, Name, Timeout, VariableName } from './scalars.ts';
import { TelemetryConfig } from './telemetry-config.ts';

const Port = z.int().min(1).max(65535);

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
  ...ModelSettings.shape,
  agents: z.record(Name, AgentLimits).default({}).describe("Overrides each agent's `limits`."),
  budgets: Budgets.prefault({}),
  scheduler: z
    .strictObject({
      start_within_hours: z
        .number()
        .positive()
        .max(24 * 30)
        .default(24)
        .describe('A task that is still queued by then expires.'),
      job_buffer_ms: Timeout.default(60_000).describe(
        "Added to a job's time-out, since a model may think in silence.",
      ),
    })
    .prefault({}),
  embeddings: EmbeddingsConfig.prefault({}),
  telemetry: TelemetryConfig.prefault({}),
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
