import { groupBy } from './groups.ts';
import type { Span } from './insight.ts';

/** Keeps their order. Those at the top are under `undefined`. */
export function childrenByParent(spans: readonly Span[]): Map<string | undefined, Span[]> {
  return groupBy(spans, (span) => span.parent_id);
}

export function hasFailed({ status }: Pick<Span, 'status'>): boolean {
  return status === 'error' || status === 'timeout';
}

export function isCall({ kind }: Pick<Span, 'kind'>): boolean {
  return kind === 'model' || kind === 'tool';
}
