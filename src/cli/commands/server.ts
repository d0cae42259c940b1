import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../../client/client.ts';
import { httpTransport } from '../../client/http-transport.ts';
import { isRunning, runningAddress } from '../../client/local-server.ts';
import { codeOf } from '../../protocol/errors.ts';
import {
  EXIT_ALREADY_RUNNING,
  type LocalHome,
  type ServerAddress,
} from '../../protocol/local-home.ts';
import type { Finding } from '../../protocol/methods.ts';
import { plural } from '../../protocol/text.ts';
import { type Context, currentFolder, EXIT, report } from '../context.ts';
import { wholeNumber } from '../options.ts';
import { say, table } from '../terminal.ts';

export type Serve = (
  port?: number,
) => Promise<(ServerAddress & { stop(): void; stopped: Promise<void> }) | undefined>;

const STOP_WAIT_MS = 30_000;
const EXIT_WAIT_MS = 1000;
const MARKS: Record<Finding['status'], string> = { ok: '✓', warning: '!', problem: '✗' };

export function addServerCommands(context: Context, serve: Serve): void {
  const { program, client, home, env } = context;

  program
    .command('serve')
    .description('run the server in the foreground; other commands start it for you')
    .option('--port <port>', 'the loopback port to listen on', wholeNumber)
    .action(async ({ port }: { port?: number }) => {
      const server = await serve(port);
      if (!server) {
        say(
          'A server already runs for this home. `agency server stop` stops it.',
          'bad',
          process.stderr,
        );
        process.exit(EXIT_ALREADY_RUNNING);
      }
      process.on('SIGINT', server.stop).on('SIGTERM', server.stop).on('SIGHUP', server.stop);
      report(context, { pid: server.pid, url: server.url }, ({ url }) => `Listening on ${url}`);
      await server.stopped;
      process.exit();
    });

  const server = program.command('server').description('look at or stop the local server');
  server
    .command('status')
    .description('show the server, starting it if need be')
    .action(async () => {
      report(context, await client.call('server.status', {}), (status) => {
        const busy = `${plural(status.running_tasks, 'task')} at work`;
        return `Version ${status.version} runs at ${status.url} as process ${status.pid}, since ${status.started_at}, with ${busy}.`;
      });
    });
  server
    .command('stop')
    .description('stop the server; open tasks go on at its next start')
    .action(async () => {
      const stopped = await stop(home);
      report(context, { stopped }, () =>
        stopped ? 'The server has stopped.' : 'No server is running.',
      );
    });

  program
    .command('doctor')
    .description('check config, model, sandbox and tests, and say how to mend what is wrong')
    .action(async () => {
      const findings = await client.call('server.diagnose', { directory: currentFolder(), env });
      report(context, findings, () =>
        table(findings.map(({ status, name, detail }) => [MARKS[status], name, detail])),
      );
      if (findings.some(({ status }) => status === 'problem')) process.exitCode = EXIT.failed;
    });
}

async function stop(home: LocalHome): Promise<boolean> {
  const address = runningAddress(home);
  if (!address) return false;
  try {
    await new Client(httpTransport(address)).call('server.stop', {});
  } catch (error) {
    if (codeOf(error) === 'ECONNREFUSED') return false;
    throw error;
  }
  // It removes its address last. A process that nobody reaps would seem to run for ever.
  await until(() => runningAddress(home)?.token !== address.token, STOP_WAIT_MS);
  await until(() => !isRunning(address.pid), EXIT_WAIT_MS);
  return true;
}

async function until(holds: () => boolean, limitMs: number): Promise<void> {
  const deadline = performance.now() + limitMs;
  while (!holds() && performance.now() < deadline) await sleep(5);
}
