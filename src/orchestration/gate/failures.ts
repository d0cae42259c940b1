import type { Outcome } from '../../memory/digests/outcome.ts';
import { stockOf } from './stock.ts';

/** Sorts the failures of `after` into those that `before` had too, and the rest. */
export function compareFailures(
  before: Outcome,
  after: Outcome,
): { old: string[]; fresh: string[] } {
  // Counted, since two cases can share a name, and two errors a message.
  const failedBefore = stockOf(before.failures);
  const [old, fresh] = [new Set<string>(), new Set<string>()];
  for (const name of after.failures) (failedBefore(name) ? old : fresh).add(name);

  const cutShort = before.complete && !after.complete;
  if (cutShort && fresh.size === 0) fresh.add('The run ended before its summary.');
  return { old: [...old].filter((name) => !fresh.has(name)), fresh: [...fresh] };
}
