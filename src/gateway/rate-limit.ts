import { AgencyError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';

/** A token bucket for each caller. */
export class RateLimit {
  readonly #buckets = new Map<string, { left: number; at: number }>();

  constructor(private readonly now: () => number) {}

  take(caller: string): void {
    const at = this.now();
    const bucket = this.#buckets.get(caller) ?? { left: LIMITS.requestBurst, at };
    const refill = (Math.max(0, at - bucket.at) / 1000) * LIMITS.requestsPerSecond;
    const left = Math.min(LIMITS.requestBurst, bucket.left + refill);
    if (left < 1) {
      throw new AgencyError(
        'rate_limited',
        `Over ${LIMITS.requestsPerSecond} requests a second. Slow down.`,
      );
    }
    this.#buckets.set(caller, { left: left - 1, at });
  }
}
