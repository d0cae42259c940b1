import type { Check, TaskSpec } from '../protocol/task.ts';
import { listed } from '../protocol/text.ts';

export const ATTACHMENT_REF = 'input';

/** What an agent would otherwise spend calls to find out. */
export function describeProject({ workspace, layout, withheld }: TaskSpec): string {
  const { directory, root } = workspace;
  return [
    `Working folder: ${directory}${directory === root ? '' : ` (in the project ${root})`}`,
    `Files: ${layout || 'none'}`,
    withheld &&
      `The user has not run \`agency trust\`, so commands cannot: ${listed(withheld, '; ')}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function describeChecks({ checks }: TaskSpec): string {
  if (checks.length === 0) return '';
  return `When the work is done, this is run and any failure comes back, so you need not run it to confirm: ${listed(checks.map(describe), '; ')}`;
}

export function describeGoal({ goal, attachment }: TaskSpec): string {
  return attachment ? `${tagged('attachment', attachment.digest)}\n\n${goal}` : goal;
}

/** Sets data apart from instructions. The text cannot close the tag. */
export function tagged(tag: string, text: string, attributes = ''): string {
  return `<${tag}${attributes}>\n${text.replaceAll(`</${tag}>`, `<\\/${tag}>`)}\n</${tag}>`;
}

function describe({ command, paths }: Check): string {
  return `\`${command}\`${paths ? ` (for changes in: ${paths.join(', ').replaceAll('!', 'not ')})` : ''}`;
}
