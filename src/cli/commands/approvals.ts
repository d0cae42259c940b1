import type { OpenApproval } from '../../protocol/task.ts';
import { headline, shortId } from '../../protocol/text.ts';
import { type Context, report } from '../context.ts';
import { id } from '../options.ts';
import { describeApproval, howToAnswer } from '../questions.ts';

export function addApprovalCommands(context: Context): void {
  const { program, client, env } = context;
  const decider = (name: string, decision: 'approved' | 'rejected', description: string) =>
    program
      .command(name)
      .description(description)
      .argument('<id>', "an approval's id, or that of a task with one open", id)
      .action(async (id: string, { note }: { note?: string }) => {
        const approval = await client.call('approval.resolve', { id, decision, note, env });
        report(context, { ...approval, decision }, ({ title, task_id }) => {
          return `You ${decision}: ${headline(title, 160)}\nFollow the task with: agency watch ${shortId(task_id)}`;
        });
      });

  program
    .command('approvals')
    .description('list all that waits for a person')
    .action(async () => report(context, await client.call('approval.list', {}), describeAll));
  decider('approve', 'approved', 'say yes to what a task asks');
  decider('reject', 'rejected', 'say no to what a task asks').option(
    '--note <text>',
    'tell the agent why',
  );
}

function describeAll(approvals: OpenApproval[]): string {
  const blocks = approvals.map(
    (approval) =>
      `Task ${shortId(approval.task_id)}: ${describeApproval(approval)}\n${howToAnswer(approval)}`,
  );
  return blocks.join('\n\n') || 'Nothing waits for a person.';
}
