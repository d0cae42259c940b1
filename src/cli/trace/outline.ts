import { groupBy } from '../../protocol/groups.ts';
import type { Span } from '../../protocol/insight.ts';
import { childrenByParent, hasFailed, isCall } from '../../protocol/spans.ts';

/** One line of the tree: a span, or several siblings that are alike. */
export interface Row {
  spans: [Span, ...Span[]];
  /** For it and each ancestor below the top, whether a sibling follows. */
  branches: boolean[];
}

interface Detail {
  /** Whether it shares a row with its like. */
  merged(span: Span): boolean;
  /** Whether what is below it is left out. */
  closed(span: Span): boolean;
}

const MAX_ROWS = 60;

const never = () => false;
const isChild = (span: Span) => span.kind === 'task' && span.parent_id !== undefined;
const isSmooth = (span: Span) => isChild(span) && span.status === 'ok' && span.retries === 0;
const isMinor = (span: Span) => isCall(span) || span.kind === 'wait';
const hasEnded = (span: Span) => span.status !== 'open';

/** From most to least. What is open or went wrong is the last to go. */
const DETAILS: Detail[] = [
  { merged: never, closed: never },
  { merged: (span) => isMinor(span) && span.status === 'ok', closed: never },
  { merged: (span) => isMinor(span) && hasEnded(span), closed: never },
  { merged: (span) => isMinor(span) && hasEnded(span), closed: isSmooth },
  { merged: (span) => (isMinor(span) && hasEnded(span)) || isSmooth(span), closed: isSmooth },
  { merged: (span) => isMinor(span) || (isChild(span) && !hasFailed(span)), closed: isChild },
  { merged: (span) => span.parent_id !== undefined, closed: isChild },
];

/** The rows of the tree, in as much detail as fits a screen or two. */
export function outlineOf(spans: Span[], all: boolean): Row[] {
  const below = childrenByParent(spans);
  let rows: Row[] = [];
  for (const detail of DETAILS) {
    rows = rowsOf(below, detail);
    if (all || rows.length <= MAX_ROWS) break;
  }
  return rows;
}

function rowsOf(below: Map<string | undefined, Span[]>, { merged, closed }: Detail): Row[] {
  const likeness = (span: Span) =>
    merged(span) ? [span.kind, span.name, span.agent, span.status].join('\n') : span.span_id;
  const rows: Row[] = [];
  const add = (spans: Row['spans'], branches: boolean[]) => {
    rows.push({ spans, branches });
    if (spans.length > 1 || closed(spans[0])) return;
    const groups = [...groupBy(below.get(spans[0].span_id) ?? [], likeness).values()];
    for (const [index, group] of groups.entries())
      add(group, [...branches, index < groups.length - 1]);
  };
  for (const top of below.get(undefined) ?? []) add([top], []);
  return rows;
}
