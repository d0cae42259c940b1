import * as z from 'zod';
import { messageOf } from '../../protocol/errors.ts';
import { Timeout } from '../../protocol/scalars.ts';
import { type CommandIntent, CommandLine, ToolResult } from '../../protocol/tools.ts';
import { unmaskConfigured } from '../../workspace/masking/config-secrets.ts';
import { permitCommand } from '../command-permit.ts';
import { commandResult, describeExit } from '../command-result.ts';
import { defineTool, Refusal } from '../tool.ts';

const DEFAULT_TIMEOUT_MS = 120_000;

export const runCommand = defineTool({
  name: 'run_command',
  description:
    "Run a bash command in the working folder, with no input. Network use, deleting the user's files, and writing outside the project and /tmp wait for the user's yes.",
  role: 'editor',
  risk: 'execute',
  roots: ['workspace', 'scratch', 'outside'],
  input: z.strictObject({
    command: CommandLine,
    timeout_ms: Timeout.optional().describe(`default ${DEFAULT_TIMEOUT_MS}`),
  }),
  output: ToolResult.omit({ seen: true }),
  title: ({ command }) => `$ ${command}`,

  async prepare({ command, timeout_ms = DEFAULT_TIMEOUT_MS }, context) {
    const { workspace, ledger, configured, signal } = context;
    const { capture, commands, view } = workspace;
    // A snapshot cannot say who wrote, so a command has the whole project to itself.
    await context.lease([workspace.folder, ...(configured?.leases ?? [])]);
    const { opened, approved, writes, risks } = await permitCommand(command, context);
    const runnable = configured
      ? unmaskConfigured(workspace.masker, workspace.folder, command)
      : command;

    const onHost = (paths: string[]) => paths.map((path) => view.onHost(path));
    const notStarted = (error: unknown) => {
      signal.throwIfAborted();
      throw new Refusal(`The command could not be started: ${messageOf(error)}`);
    };
    const run = await commands.ready(opened).catch(notStarted);
    const captured: CommandIntent = configured?.throwaway
      ? { kind: 'command' }
      : await capture.before(writes && onHost(writes), onHost(approved), signal).catch(notStarted);
    const intent = risks.length > 0 ? { ...captured, risks } : captured;

    return {
      intent,
      async run() {
        const { exit, output } = await run(runnable, timeout_ms, signal);
        const end = describeExit(exit, output, timeout_ms, context);
        const result = await commandResult(end, intent, context, command);
        const { lingering, blocked: hosts = [] } = 'code' in exit ? exit : {};
        // A command with opened paths has a sandbox of its own, and the task's lives on.
        const lives = opened.paths.length > 0 ? ledger.lingeringSince : lingering;
        if (lives && result.snapshot) await capture.holdForBackground(result.snapshot);
        return {
          ...result,
          lingering: lives && result.snapshot ? true : undefined,
          blocked: hosts.length > 0 ? { command, hosts } : undefined,
        };
      },
    };
  },
});
