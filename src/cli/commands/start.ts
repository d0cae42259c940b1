import { type Command, Option } from 'commander';
import type { AgencyError } from '../../protocol/errors.ts';
import type { EventOf, TaskEvent } from '../../protocol/events.ts';
import type { Params } from '../../protocol/methods.ts';
import { PRIORITIES } from '../../protocol/priorities.ts';
import { ROLES } from '../../protocol/roles.ts';
import { shortId } from '../../protocol/text.ts';
import { budget, duration } from '../amounts.ts';
import { attach } from '../attach.ts';
import { type Context, currentFolder, report, taskCommand } from '../context.ts';
import { readIssue } from '../git/issue.ts';
import { readPipedInput } from '../piped-input.ts';
import {
  chooseSession,
  type SessionOptions,
  withSessionOptions,
  withUnsentText,
} from '../session-choice.ts';

type Request = Params<'task.create'>;
type Options = Pick<Request, 'model' | 'budget'> & {
  deadline?: number;
  detach?: boolean;
  idempotencyKey?: string;
  issue?: string;
} & SessionOptions;

/** For every command that starts a task. */
function withTaskOptions(command: Command): Command {
  return command
    .option('--agent <id>', "use this agent in place of the pipeline's main one")
    .option('--model <provider/model>', 'use this model instead of the configured ones')
    .option('--budget <limits>', 'dollars, or such as "500k tokens, 40 steps, 30min"', budget)
    .option('--deadline <time>', 'fail if it has not ended within this time, such as 2h', duration)
    .option('--detach', 'queue the task and return at once');
}

export function addStartCommands(context: Context): void {
  const { program, client, env } = context;
  const starter = (command: Command, defaults: Partial<Request>) =>
    withSessionOptions(withTaskOptions(command))
      .option('--issue <number or URL>', 'attach an issue and its discussion, by your gh or glab')
      .addOption(
        new Option('--priority <priority>', 'P0 goes first (default: P1)').choices(PRIORITIES),
      )
      .option('--idempotency-key <key>', 'submitting again with this key makes no second task')
      .action(async (words: string[], all: Options) => {
        const {
          detach,
          idempotencyKey,
          deadline,
          issue,
          session,
          sessionVersion,
          continue: _,
          ...options
        } = all;
        const request = {
          ...{ ...defaults, ...options, goal: words.join(' ') },
          ...{ idempotency_key: idempotencyKey, deadline_ms: deadline },
          ...(await chooseSession(context, all)),
          issue: issue && readIssue(issue, currentFolder()),
          attachment: await readPipedInput(),
        };
        await startTask(context, request, detach);
      });

  starter(
    program
      .command('run')
      .description('start a task that may change things; piped input is attached')
      .argument('<task...>', 'what to do')
      .option('--worktree', 'work on a copy of the project, to be merged afterwards')
      .option('--pipeline <id>', 'auto (the default), or another that `agency pipelines` lists')
      .addOption(
        new Option(
          '--role <role>',
          'an editor asks before each command (default: executor)',
        ).choices(ROLES),
      )
      .addHelpText(
        'after',
        '\nExamples:\n  agency run "Fix the failing date test"\n  npm test 2>&1 | agency run "Fix this"',
      ),
    {},
  );
  starter(
    program
      .command('ask')
      .description('ask a question; nothing is changed')
      .argument('<question...>')
      .addHelpText('after', '\nExample:\n  agency ask "Where are retries handled?"'),
    { pipeline: 'ask' },
  );

  withTaskOptions(taskCommand(context, 'retry', 'carry on from where a task stopped'))
    .option('--note <text>', 'tell the agent something as it goes on')
    .action(async (task_id: string, { detach, deadline, ...options }: Options) => {
      const request = { task_id, ...options, deadline_ms: deadline, env, entry_point: 'cli' };
      await follow(context, await client.call('task.retry', request), detach);
    });
}

export async function startTask(
  context: Context,
  request: Request,
  detach = false,
): Promise<string> {
  const from = { directory: currentFolder(), env: context.env, entry_point: 'cli' };
  const idempotency_key =
    request.idempotency_key ?? `${process.pid} ${Date.now()} ${Math.random()}`;
  const created = await context.client
    .call('task.create', {
      ...from,
      ...request,
      idempotency_key,
    })
    .catch((error: AgencyError) => {
      throw error.kind === 'conflict' ? withUnsentText(error, request) : error;
    });
  await follow(context, created, detach);
  return created.task_id;
}

async function follow(context: Context, event: TaskEvent, detach = false): Promise<void> {
  const created = event as EventOf<'task.created'>;
  const id = shortId(created.task_id);
  if (detach)
    report(context, created, () => `Task ${id} is queued. Follow it with: agency watch ${id}`);
  else process.exitCode = await attach(context, { ...created, last_seq: created.seq });
}
