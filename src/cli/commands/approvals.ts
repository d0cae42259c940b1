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
      .option('--note <text>', 'tell the agent why, or what to do')
      .action(async (id: string, options: { note?: string; always?: boolean }) => {
        const approval = await client.call('approval.resolve', { id, decision, env, ...options });
        report(context, { ...approval, decision }, ({ title, task_id, patterns }) => {
          const always = options.always
            ? `Always allowed here, until \`agency grants revoke\`: ${patterns?.join('; ')}\n`
            : '';
          return `You ${decision}: ${headline(title, 160)}\n${always}Follow the task with: agency watch ${shortId(task_id)}`;
        });
      });

  program
    .command('approvals')
    .description('list all that waits for a person')
    .action(async () => report(context, await client.call('approval.list', {}), describeAll));
  decider('approve', 'approved', 'say yes to what a task asks').option(
    '--always',
    'also allow the patterns that it shows, in this project',
  );
  decider('reject', 'rejected', 'say no to what a task asks');
}

function describeAll(approvals: OpenApproval[]): string {
  const blocks = approvals.map(
    (approval) =>
      `Task ${shortId(approval.task_id)}: ${describeApproval(approval)}\n${howToAnswer(approval)}`,
  );
  return blocks.join('\n\n') || 'Nothing waits for a person.';
}
