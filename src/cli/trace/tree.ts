import { describeCount, describeDuration, describeKnownCost } from '../../client/figures.ts';
import type { Tone } from '../../client/view.ts';
import type { Span } from '../../protocol/insight.ts';
import { hasFailed } from '../../protocol/spans.ts';
import { addSpend, allTokens } from '../../protocol/spend.ts';
import { grouped, shortId } from '../../protocol/text.ts';
import { shorten, wrap } from '../columns.ts';
import type { Row } from './outline.ts';

export interface Line {
  text: string;
  tone: Tone;
}

const HEADS = ['  TIME', 'TOKENS', '    COST', 'RETRIES'];
const STATUS_WORDS = {
  open: 'open',
  ok: '',
  error: 'failed',
  timeout: 'timed out',
  cancelled: 'cancelled',
};

/** The figures come first, so that no text of a model's can push them out of line. */
export function drawTree(rows: Row[], width: number, withTexts: boolean): Line[] {
  const lines = rows.flatMap((row) => {
    const [span] = row.spans;
    const text = shorten(`${figuresOf(row)}  ${twigOf(row)}${labelOf(row)}`, width);
    return [{ text, tone: toneOf(span) }, ...(withTexts ? textsOf(span, width) : [])];
  });
  return [{ text: HEADS.join(' '), tone: 'quiet' }, ...lines];
}

function figuresOf({ spans }: Row): string {
  const sum = (count: (span: Span) => number) => spans.reduce((all, span) => all + count(span), 0);
  const spend = spans.map((span) => span.spend).reduce(addSpend);
  const cells = [
    describeDuration(sum((span) => span.duration_ms)),
    spend.model_calls > 0 && describeCount(allTokens(spend.usage)),
    spend.model_calls > 0 && describeKnownCost(spend),
    sum((span) => span.retries),
  ];
  return HEADS.map((head, column) => String(cells[column] || '').padStart(head.length)).join(' ');
}

function twigOf({ branches }: Row): string {
  const last = branches.length - 1;
  return branches
    .map((more, depth) => (depth === last ? (more ? '├ ' : '└ ') : more ? '│ ' : '  '))
    .join('');
}

function labelOf({ spans }: Row): string {
  const [span] = spans;
  const { kind, name, status, outcome } = span;
  if (spans.length > 1) {
    const what =
      kind === 'task' ? `${span.agent ?? name} task` : kind === 'wait' ? 'wait for a person' : name;
    return `${grouped(spans.length)} × ${what}${status === 'ok' ? '' : ` [${STATUS_WORDS[status]}]`}`;
  }
  const [subject, detail] = wordsFor(span);
  const words = new Set([STATUS_WORDS[status], outcome].filter(Boolean));
  return `${subject}${words.size > 0 ? ` [${[...words].join(', ')}]` : ''}${detail ? ` ${detail}` : ''}`;
}

/** What comes before the status, and what may be cut off after it. */
function wordsFor(span: Span): [subject: string, detail?: string] {
  const { name, title, round = 1 } = span;
  switch (span.kind) {
    case 'task': {
      const again = span.retry_of && `(retry of ${shortId(span.retry_of)})`;
      return [`task ${shortId(span.task_id)}`, [span.job ?? name, again].filter(Boolean).join(' ')];
    }
    case 'step':
      return [`step ${name}${round > 1 ? `, round ${round}` : ''}`];
    case 'agent':
      return [`agent ${name}`];
    case 'wait':
      return ['wait for a person', title];
    case 'model':
    case 'tool':
      return [name, title];
  }
}

function toneOf(span: Span): Tone {
  if (hasFailed(span)) return 'bad';
  return span.status === 'ok' ? 'plain' : 'warning';
}

/** Each line has a mark, so that none can pass for a row of the tree. */
function textsOf({ input, output }: Span, width: number): Line[] {
  const marked = (mark: string, text: string | undefined) =>
    (text ? wrap(text.trimEnd(), width - mark.length) : []).map(
      (line): Line => ({ text: (mark + line).trimEnd(), tone: 'quiet' }),
    );
  return [...marked('    in │ ', input), ...marked('   out │ ', output)];
}
