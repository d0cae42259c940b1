import * as z from 'zod';
import { Timeout } from '../../protocol/config.ts';
import { messageOf } from '../../protocol/errors.ts';
import { MIB } from '../../protocol/limits.ts';
import { type Exit, MAX_OUTPUT_BYTES } from '../../workspace/sandbox/shell.ts';
import { type CommandEnd, commandResult } from '../command-result.ts';
import { type CallContext, defineTool, Refusal } from '../tool.ts';

const DEFAULT_TIMEOUT_MS = 120_000;
/** Linux takes no argument over 128 KiB. */
const MAX_COMMAND_BYTES = 120_000;

/** What the sandbox's denials look like in a command's output, and what they mean. */
const DENIALS: [sign: RegExp, hint: string][] = [
  [/Read-only file system|EROFS/, 'the sandbox keeps that path read-only'],
  [
    /Network is unreachable|ENETUNREACH|ENOTCACHED|EAI_AGAIN|Could not resolve host|failure in name resolution/,
    'the sandbox has no network, so only the user can install dependencies',
  ],
  [
    /Sanitizer.* failed to allocate|Cannot allocate memory|MemoryError|allocation failed/,
    "the sandbox limits memory; sandbox.memory_mb in the user's config raises the limit, and 0 lifts it",
  ],
];

const Command = z
  .string()
  .regex(/^[^\0]+$/, 'give a command, with no NUL in it')
  .refine((text) => Buffer.byteLength(text) <= MAX_COMMAND_BYTES, 'too long; use write_file');

export const runCommand = defineTool({
  name: 'run_command',
  description:
    'Run a bash command in the working folder. There is no network or input, and only the project and /tmp are writable.',
  role: 'editor',
  risk: 'execute',
  input: z.object({
    command: Command,
    timeout_ms: Timeout.optional().describe(`default ${DEFAULT_TIMEOUT_MS}`),
  }),
  title: ({ command }) => `$ ${command}`,

  async prepare({ command, timeout_ms = DEFAULT_TIMEOUT_MS }, context) {
    const { workspace, signal } = context;
    await judge(context);
    const before = await workspace.readyForCommand(signal).catch((error) => {
      signal.throwIfAborted();
      throw new Refusal(`The command could not be started: ${messageOf(error)}`);
    });
    return {
      intent: { kind: 'command', snapshot: before },
      async run() {
        const { exit, output } = await workspace.run(command, timeout_ms, signal);
        return commandResult({ ...describe(exit, timeout_ms, output), output }, before, context);
      },
    };
  },
});

async function judge({ role, workspace, demandApproval }: CallContext): Promise<void> {
  const { unavailable } = await workspace.sandbox();
  if (unavailable) {
    const reach = 'the command could reach all your files and the network';
    demandApproval({
      reason: `There is no sandbox here (${unavailable}), so ${reach}.`,
      paths: ['/'],
    });
  } else if (role !== 'executor') {
    const reason = "An editor's task asks before each command. It runs in the sandbox.";
    demandApproval({ reason, paths: [workspace.spec.root] });
  }
}

function describe(exit: Exit, timeoutMs: number, output: Buffer): Omit<CommandEnd, 'output'> {
  if ('code' in exit) {
    const tail = exit.code === 0 ? '' : String(output.subarray(-20_000));
    const hints = DENIALS.filter(([sign]) => sign.test(tail)).map(([, hint]) => hint);
    const status = exit.code === 0 ? 'ok' : 'error';
    return { status, exitCode: exit.code, note: [`exit ${exit.code}`, ...hints].join('; ') };
  }
  const why = {
    timeout: `timed out after ${timeoutMs / 1000} s`,
    flood: `stopped after ${MAX_OUTPUT_BYTES / MIB} MiB of output`,
    died: 'the shell was killed',
  }[exit.stopped];
  return { status: 'error', note: `${why}; background processes have ended too` };
}
