import { Command, CommanderError } from 'commander';
import { Client } from '../client/client.ts';
import { localTransport } from '../client/local-server.ts';
import { type AgencyError, codeOf, type ErrorKind, messageOf } from '../protocol/errors.ts';
import type { LocalHome } from '../protocol/local-home.ts';
import { VERSION } from '../protocol/version.ts';
import { addApprovalCommands } from './commands/approvals.ts';
import { addAuditCommands } from './commands/audit.ts';
import { addChangeCommands } from './commands/changes.ts';
import { addDemoCommand } from './commands/demo.ts';
import { addDigestCommand, type DigestLog } from './commands/digest.ts';
import { addMemoryCommands } from './commands/memory.ts';
import { addPermissionCommands } from './commands/permissions.ts';
import { addPipelinesCommand } from './commands/pipelines.ts';
import { addPublishCommands } from './commands/publish.ts';
import { addSearchCommands } from './commands/search.ts';
import { addServerCommands, type Serve } from './commands/server.ts';
import { addSessionsCommand } from './commands/sessions.ts';
import { addStartCommands } from './commands/start.ts';
import { addTaskCommands } from './commands/tasks.ts';
import { addTokenCommands } from './commands/tokens.ts';
import { addTraceCommand } from './commands/trace.ts';
import { addUsageCommand } from './commands/usage.ts';
import { type Context, EXIT } from './context.ts';
import { say } from './terminal.ts';

export interface Installation {
  home: LocalHome;
  /** Runs the server in this process. */
  serve: Serve;
  /** The command line that does so in another. */
  serveCommand: string[];
  digestLog: DigestLog;
}

const USAGE_ERRORS: ErrorKind[] = ['config', 'invalid', 'not_found', 'too_large', 'forbidden'];

export async function runCli({
  home,
  serve,
  serveCommand,
  digestLog,
}: Installation): Promise<void> {
  const program = new Command('agency')
    .description('Hand a coding task to AI agents, and walk away.')
    .version(VERSION)
    .option('--json', 'print JSON: one value, or one event a line')
    .option('-y, --yes', 'accept a preview or a confirmation, but never an approval')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();
  const client = new Client(localTransport(home, serveCommand));
  const context: Context = { program, client, home, env: process.env as Record<string, string> };

  addStartCommands(context);
  addTaskCommands(context);
  addSessionsCommand(context);
  addMemoryCommands(context);
  addPipelinesCommand(context);
  addChangeCommands(context);
  addPublishCommands(context);
  addApprovalCommands(context);
  addPermissionCommands(context);
  addSearchCommands(context);
  addDigestCommand(context, digestLog);
  addTraceCommand(context);
  addUsageCommand(context);
  addAuditCommands(context);
  addServerCommands(context, serve);
  addTokenCommands(context);
  addDemoCommand(context);

  // A reader that has seen enough, such as `head`, is no fault.
  process.stdout.on('error', (error) =>
    process.exit(codeOf(error) === 'EPIPE' ? undefined : EXIT.failed),
  );
  try {
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError)) say(messageOf(error), 'bad', process.stderr);
    process.exitCode = exitCodeOf(error);
  }
}

function exitCodeOf(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.succeeded : EXIT.usage;
  // `serve` throws the server bundle's own copy of the class, which `instanceof` would miss.
  return USAGE_ERRORS.includes((error as AgencyError).kind) ? EXIT.usage : EXIT.failed;
}
