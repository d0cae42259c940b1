import type { TaskSpec } from '../protocol/task.ts';

export const ATTACHMENT_REF = 'input';

/** An agent's first message: the task, and what it would otherwise spend calls to find out. */
export function briefing({ goal, attachment, workspace, layout, tests }: TaskSpec): string {
  const { directory, root } = workspace;
  return [
    `Working folder: ${directory}${directory === root ? '' : ` (in the project ${root})`}`,
    `Files: ${layout || 'none'}`,
    tests &&
      `When you end your turn, \`${tests.command}\` is run and any failure comes back to you, so you need not run it to confirm.`,
    attachment && `\n<attachment>\n${attachment.digest}\n</attachment>`,
    `\n${goal}`,
  ]
    .filter(Boolean)
    .join('\n');
}
