import { existsSync } from 'node:fs';
import { describeCost, describeSpend } from '../../client/figures.ts';
import { verdictOf } from '../../client/view.ts';
import type { Params } from '../../protocol/methods.ts';
import type { TaskRecord } from '../../protocol/task.ts';
import { isFinished } from '../../protocol/task-record.ts';
import { clip, shortId } from '../../protocol/text.ts';
import { attach } from '../attach.ts';
import { type Context, report, taskCommand } from '../context.ts';
import { wholeNumber } from '../options.ts';
import { describeApproval, howToAnswer } from '../questions.ts';
import { table } from '../terminal.ts';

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

  taskCommand(context, 'show', 'show a task').action(async (task_id: string) => {
    report(context, await client.call('task.get', { task_id }), describeTask);
  });

  taskCommand(context, 'watch', 'follow a task, from its start or from where you left')
    .option('--after <seq>', 'the last event that you saw', wholeNumber)
    .action(async (task_id: string, { after }: { after?: number }) => {
      process.exitCode = await attach(
        context,
        await client.call('task.offerKeys', { task_id, env }),
        after,
      );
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

function describeTask(task: TaskRecord): string {
  const { status, step, approval, summary } = task;
  const steps = task.steps.join(', ');
  const rows = {
    Task: task.task_id,
    Goal: task.title,
    Status: !isFinished(status) && step ? `${status}, in step ${step} (${task.percent}%)` : status,
    Question: approval && `${describeApproval(approval)}\n${howToAnswer(approval)}`,
    Result: isFinished(status) && verdictOf(task).text,
    Summary: status === 'succeeded' && summary,
    Folder: task.directory,
    Worktree: task.worktree && existsSync(task.worktree) && task.worktree,
    Pipeline: `${task.pipeline}${steps && ` (${steps})`}, as ${task.role}, ${task.priority}`,
    Parent: task.parent_id,
    'Retry of': task.retry_of,
    Started: `${ago(task.created_at)}, by ${task.user} from ${task.entry_point}`,
    Spent: describeSpend(task),
  };
  return table(Object.entries(rows).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 120) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / 1440)} days ago`;
}
