import { existsSync } from 'node:fs';
import { Option } from 'commander';
import { ago, describeCost, describeSpend } from '../../client/figures.ts';
import { verdictOf } from '../../client/view.ts';
import { AgencyError } from '../../protocol/errors.ts';
import type { Params } from '../../protocol/methods.ts';
import type { Snapshot } from '../../protocol/snapshot-methods.ts';
import type { TaskRecord } from '../../protocol/task.ts';
import { isFinished } from '../../protocol/task-record.ts';
import { clip, shortId } from '../../protocol/text.ts';
import { attach, takeOver } from '../attach.ts';
import { type Context, report, taskCommand, wantsJson } from '../context.ts';
import { wholeNumber } from '../options.ts';
import { describeApproval, howToAnswer } from '../questions.ts';
import {
  describeActivity,
  describeFiles,
  describeLogs,
  describeRows,
  pastRows,
} from '../snapshot.ts';
import { table } from '../terminal.ts';

/** A person is not made to read more events than this to catch up. */
const LONG_PAST = 200;

interface ShowOptions {
  files?: boolean;
  logs?: boolean;
  log?: string;
  lines?: string;
  pattern?: string;
}

export function addTaskCommands(context: Context): void {
  const { program, client, env } = context;

  program
    .command('tasks')
    .description('list tasks, newest first')
    .option('--status <status>', 'only those with this status')
    .option('--limit <count>', 'how many (default: 50)', wholeNumber)
    .action(async (options: Params<'task.list'>) => {
      report(context, await client.call('task.list', options), describeTasks);
    });

  const piece = (flags: string, description: string, ...others: string[]) =>
    new Option(flags, description).conflicts(others);
  taskCommand(context, 'show', "show a task's progress and decisions, or its files or logs")
    .addOption(piece('--files', 'what it changed, read and found', 'logs', 'log'))
    .addOption(piece('--logs', 'list its long outputs', 'log'))
    .option('--log <ref>', 'read one of those')
    .option('--lines <range>', 'with --log: which lines, such as 10-40 or 500-')
    .option('--pattern <regex>', 'with --log: only the lines that match')
    .action((task_id: string, options: ShowOptions) => show(context, task_id, options));

  taskCommand(context, 'watch', 'follow a task, from its start or from where you left')
    .option('--after <seq>', 'the last event that you saw; 0 replays all', wholeNumber)
    .action(async (task_id: string, { after }: { after?: number }) => {
      const task = await client.call('task.offerKeys', { task_id, env });
      const takesOver = after === undefined && !wantsJson(context) && task.last_seq > LONG_PAST;
      process.exitCode = takesOver
        ? await takeOver(context, await client.call('task.snapshot', { task_id }))
        : await attach(context, task, after);
    });

  taskCommand(context, 'cancel', 'stop a task; what it has changed stays').action(
    async (task_id: string) => {
      report(context, await client.call('task.cancel', { task_id }), ({ task_id, status }) => {
        const outcome =
          status === 'cancelled'
            ? 'is cancelled'
            : isFinished(status)
              ? `had already ${status}`
              : 'is stopping';
        return `Task ${shortId(task_id)} ${outcome}.`;
      });
    },
  );
}

async function show(context: Context, task_id: string, options: ShowOptions): Promise<void> {
  const { client } = context;
  const { files, logs, log: ref, lines: line_range, pattern } = options;
  if (ref !== undefined) {
    const page = await client.call('task.readLog', { task_id, ref, line_range, pattern });
    report(context, page, ({ text }) => text.replace('line_range reads on', '--lines reads on'));
  } else if (line_range || pattern) {
    throw new AgencyError('invalid', 'Say which log with --log REF. --logs lists them.');
  } else if (files) {
    report(context, await client.call('task.snapshotFiles', { task_id }), (all) =>
      describeFiles(all, task_id),
    );
  } else if (logs) {
    report(context, await client.call('task.logs', { task_id }), (all) =>
      describeLogs(all, task_id),
    );
  } else report(context, await client.call('task.snapshot', { task_id }), describeTask);
}

/** A job shows in its parent's status and cost, and in `agency trace`. */
function describeTasks(all: TaskRecord[]): string {
  const tasks = all.filter(({ job }) => !job);
  if (tasks.length === 0) return 'No tasks to list. Start one with: agency run "TASK"';
  const rows = tasks.map(({ task_id, status, created_at, usage, title }) => {
    return [shortId(task_id), status, ago(created_at), describeCost(usage), title];
  });
  const lines = table([['ID', 'STATUS', 'STARTED', 'COST', 'TASK'], ...rows]).split('\n');
  return lines.map((line) => clip(line, process.stdout.columns || Infinity)).join('\n');
}

function describeTask(task: Snapshot): string {
  const { status, step, approval, summary } = task;
  const steps = task.steps.join(', ');
  return describeRows({
    Task: task.task_id,
    Goal: task.title,
    Status: !isFinished(status) && step ? `${status}, in step ${step} (${task.percent}%)` : status,
    Now: describeActivity(task),
    Question: approval && `${describeApproval(approval)}\n${howToAnswer(approval)}`,
    Result: isFinished(status) && verdictOf(task).text,
    Summary: status === 'succeeded' && summary,
    ...pastRows(task),
    Folder: task.directory,
    Worktree: task.worktree && existsSync(task.worktree) && task.worktree,
    Pipeline: `${task.pipeline}${steps && ` (${steps})`}, as ${task.role}, ${task.priority}`,
    Session: task.session_id,
    Parent: task.parent_id,
    'Retry of': task.retry_of,
    Started: `${ago(task.created_at)}, by ${task.user} from ${task.entry_point}`,
    Spent: describeSpend(task),
  });
}
