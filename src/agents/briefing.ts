import type { Check, TaskSpec } from '../protocol/task.ts';
import { listed } from '../protocol/text.ts';

export const ATTACHMENT_REF = 'input';

/** An agent's first message: the task, and what it would otherwise spend calls to find out. */
export function briefing({
  goal,
  attachment,
  workspace,
  layout,
  checks,
  withheld,
}: TaskSpec): string {
  const { directory, root } = workspace;
  return [
    `Working folder: ${directory}${directory === root ? '' : ` (in the project ${root})`}`,
    `Files: ${layout || 'none'}`,
    checks.length > 0 &&
      `When you end your turn, this is run and any failure comes back to you, so you need not run it to confirm: ${listed(checks.map(describe), '; ')}`,
    withheld &&
      `The user has not run \`agency trust\`, so commands cannot: ${listed(withheld, '; ')}`,
    attachment && `\n<attachment>\n${attachment.digest}\n</attachment>`,
    `\n${goal}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function describe({ command, paths }: Check): string {
  return `\`${command}\`${paths ? ` (for changes in: ${paths.join(', ').replaceAll('!', 'not ')})` : ''}`;
}
