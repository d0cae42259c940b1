import type { Receipt } from '../protocol/reports.ts';
import { grouped, headline, listed, shortId } from '../protocol/text.ts';
import { describeCost } from './figures.ts';
import { verdictOf } from './view.ts';

/** A pull request's text is limited to 65,536 characters. */
const MAX_ROWS = 50;

const OUTCOMES = {
  passed: 'passed',
  failed: 'failed',
  old_failures: 'failed before the task too',
  unrunnable: 'could not be run',
};

/** As Markdown. What a model or a file says stays text: it can add no link, image or mention. */
export function renderReceipt({
  task,
  files,
  checks,
  approvals,
  models,
  audit,
  review,
}: Receipt): string {
  const { verification, summary, status } = task;
  const [verdict] = verdictOf(task).text.split(':');
  const state =
    verification?.snapshot &&
    `The state of the files was ${code(verification.snapshot.slice(0, 12))}.`;
  return [
    `**Task:** ${code(task.title)}`,
    status === 'succeeded' && summary && `The agent's account:\n\n${fenced(summary)}`,
    `**Result:** ${status === 'succeeded' || status === 'failed' ? verdict : status}`,
    verification && !verification.verified && fenced(verification.detail),
    section(
      'Changes',
      ['File', 'Change', 'Lines'],
      files.map(({ path, action, added, removed }) => [
        code(path),
        action,
        `+${added} −${removed}`,
      ]),
    ),
    section(
      'Checks run by the server',
      ['Command', 'Result', 'For'],
      checks.map(({ command, outcome, files }) => [
        code(command),
        OUTCOMES[outcome],
        files ? listed(files.map(code), ', ', 5) : 'all files',
      ]),
    ),
    state,
    review && `The reviewing agent's verdict:\n\n${fenced(review)}`,
    section(
      'Approvals',
      ['Asked', 'Answer', 'By', 'At'],
      approvals.map(({ title, decision, always, by, time }) => [
        code(title),
        `${decision}${always ? ', always' : ''}`,
        code(by),
        time,
      ]),
    ),
    section(
      'Models',
      ['Model', 'Calls', 'Tokens in', 'Cached', 'Out', 'Cost'],
      models.map(({ model, calls, usage }) => [
        code(model),
        ...[
          calls,
          usage.input_tokens + usage.cache_write_tokens,
          usage.cache_read_tokens,
          usage.output_tokens,
        ].map(grouped),
        describeCost(usage),
      ]),
    ),
    `Task ${code(shortId(task.task_id))}, started by ${code(task.user)}.${audit ? ` Audit head ${code(audit)}.` : ''}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function section(title: string, head: string[], rows: string[][]): string {
  if (rows.length === 0) return `### ${title}\n\nNone.`;
  const lines = [head, head.map(() => '---'), ...rows.slice(0, MAX_ROWS)].map(
    (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`,
  );
  const more = rows.length > MAX_ROWS ? `\n\nAnd ${grouped(rows.length - MAX_ROWS)} more.` : '';
  return `### ${title}\n\n${lines.join('\n')}${more}`;
}

function code(text: string): string {
  const line = headline(text, 200);
  const ticks = ticksBeyond(line, 1);
  return ticks === '`' ? `\`${line}\`` : `${ticks} ${line} ${ticks}`;
}

function fenced(text: string): string {
  const ticks = ticksBeyond(text, 3);
  return `${ticks}text\n${text}\n${ticks}`;
}

function ticksBeyond(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map(({ length }) => length + 1)));
}
