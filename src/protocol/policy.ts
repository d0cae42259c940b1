import { z } from 'zod';

export const Verdict = z.enum(['allow', 'ask', 'deny']);
export type Verdict = z.infer<typeof Verdict>;

/** One reason why a command may not simply run. */
export const Concern = z.object({
  verdict: Verdict.exclude(['allow']),
  /** A yes to `outside` makes its `paths` writable in the sandbox. */
  kind: z.enum([
    'delete',
    'discard',
    'permissions',
    'network',
    'publish',
    'unknown',
    'unclear',
    'outside',
    'protected',
    'escalation',
    'global_install',
    'system',
    'rule',
  ]),
  /** The part of the command line that is concerned. */
  command: z.string(),
  /** A sentence for a person. That of a denial also tells the model what to do instead. */
  reason: z.string(),
  /** Real paths, with links resolved. */
  paths: z.array(z.string()).optional(),
  /** Each is `host` or `host:port`. A yes opens them in the sandbox. */
  hosts: z.array(z.string()).optional(),
  /** What "always allow" stores, and matches by equality. Absent if the target is not known. */
  pattern: z.string().optional(),
});
export type Concern = z.infer<typeof Concern>;

const CommandWords = z
  .string()
  .regex(/\S/, 'Name a program, such as "git push"')
  .regex(
    /^[^*()]*$/,
    'write just the words, such as "git push": a rule covers whatever follows them',
  )
  .describe('A program, then any subcommands and options, such as "git push --force"');

const Rules = z
  .array(
    z.union([
      CommandWords,
      z.strictObject({ command: CommandWords, reason: z.string().optional() }),
    ]),
  )
  .default([]);

export const PolicyRules = z.strictObject({
  allow: Rules.describe('Commands that run without a question'),
  ask: Rules.describe('Commands that need a yes'),
  deny: Rules.describe('Commands that never run'),
});
export type PolicyRules = z.infer<typeof PolicyRules>;
