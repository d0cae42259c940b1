import { type Command, Option } from 'commander';
import type { EventOf } from '../../protocol/events.ts';
import type { Params } from '../../protocol/methods.ts';
import { PRIORITIES } from '../../protocol/priorities.ts';
import { ROLES } from '../../protocol/roles.ts';
import { shortId } from '../../protocol/text.ts';
import { attach } from '../attach.ts';
import { type Context, currentFolder, report } from '../context.ts';
import { readPipedInput } from '../piped-input.ts';

type Request = Params<'task.create'>;
type Options = Pick<Request, 'pipeline' | 'role' | 'model' | 'priority' | 'worktree'> & {
  detach?: boolean;
  idempotencyKey?: string;
};

export function addStartCommands(context: Context): void {
  const { program } = context;
  const starter = (command: Command, defaults: Partial<Request>) =>
    command
      .option('--model <provider/model>', 'use this model instead of the configured one')
      .addOption(
        new Option('--priority <priority>', 'P0 goes first (default: P1)').choices(PRIORITIES),
      )
      .option('--detach', 'queue the task and return at once')
      .option('--idempotency-key <key>', 'submitting again with this key makes no second task')
      .action(async (words: string[], { detach, idempotencyKey, ...options }: Options) => {
        const attachment = await readPipedInput();
        const request = { ...defaults, ...options, goal: words.join(' '), attachment };
        await startTask(context, { ...request, idempotency_key: idempotencyKey }, detach);
      });

  starter(
    program
      .command('run')
      .description('start a task that may change things; piped input is attached')
      .argument('<task...>', 'what to do')
      .option('--worktree', 'work on a copy of the project, to be merged afterwards')
      .option('--pipeline <id>', 'solo (the default) or ask')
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
}

export async function startTask(
  context: Context,
  request: Request,
  detach = false,
): Promise<string> {
  const from = { directory: currentFolder(), env: context.env, entry_point: 'cli' };
  const idempotency_key =
    request.idempotency_key ?? `${process.pid} ${Date.now()} ${Math.random()}`;
  const created = (await context.client.call('task.create', {
    ...from,
    ...request,
    idempotency_key,
  })) as EventOf<'task.created'>;
  const id = shortId(created.task_id);
  if (detach)
    report(context, created, () => `Task ${id} is queued. Follow it with: agency watch ${id}`);
  else process.exitCode = await attach(context, { ...created, last_seq: created.seq });
  return created.task_id;
}
