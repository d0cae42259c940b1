import type { ModelFailed, Route } from '../protocol/models.ts';
import { ATTEMPTS, backoffMs } from './backoff.ts';
import { choose, type Option } from './choice.ts';
import type { ModelFailure } from './failure.ts';
import { foldOutage, type Outage } from './outage.ts';

export interface Setback {
  failed: Pick<ModelFailed, 'error' | 'failure' | 'sent' | 'retry_at'>;
  /** Why the task must end, if no model will ever take the request. */
  verdict?: string;
}

interface Failing {
  route: Route;
  failure: ModelFailure;
  duration_ms: number;
}

/** Says when to try again. With no time, a person is asked. */
export function planRetry(
  { route, failure, duration_ms }: Failing,
  options: readonly Option[],
  before: Outage,
  limitMs: number,
  now: number,
): Setback {
  const { sent, retryAfterMs } = failure.details;
  const failed = { error: failure.message, failure: failure.kind, sent };
  const outage = foldOutage(before, { ...failed, model: route.name, duration_ms });
  const next = choose(options, outage, now);
  if (!next) {
    const reasons = Object.entries(outage.refusals).map(([model, why]) => `${model}: ${why}`);
    return { failed, verdict: reasons.join('\n') };
  }

  const failures = outage.failures[next.route.name] ?? 0;
  const ownWait = () => {
    if (next.route !== route) return backoffMs(failures);
    // Looking again costs no request, so this wait stays short.
    if (sent === false) return backoffMs(Math.min(outage.holds, ATTEMPTS));
    // A server that says "at once" for ever must not be taken at its word.
    return (failures < ATTEMPTS ? retryAfterMs : undefined) ?? backoffMs(failures);
  };
  const wait = Math.max(ownWait(), next.breaker.until - now);
  if (wait > 0 && outage.lostMs + wait > limitMs) return { failed };
  return { failed: { ...failed, retry_at: new Date(now + wait).toISOString() } };
}
