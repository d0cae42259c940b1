import { ATTEMPTS, backoffMs, FIRST_WAIT_MS, LONGEST_WAIT_MS } from './backoff.ts';
import type { ModelFailure } from './failure.ts';

/** A model that has gone this long without failing starts afresh. */
const QUIET_MS = 2 * LONGEST_WAIT_MS;

/**
 * The traffic of all tasks to one model under one key. Failures in a row open it: no call passes
 * for a while, and then one probe does. From there each success lets one more call run at once,
 * and each failure halves them, so that the waiting tasks do not knock the model over again.
 */
export class Breaker {
  /** No call starts before this time. */
  until = 0;
  /** The last failure, for those who wait on its account. */
  error = '';
  #failures = 0;
  #failingSince = 0;
  #quietAt = 0;
  #limit = Infinity;
  readonly #running = new Set<symbol>();
  readonly #waiting = new Set<() => void>();

  get #hasRoom(): boolean {
    return this.#running.size < this.#limit;
  }

  get #isOpen(): boolean {
    return this.#failures >= ATTEMPTS;
  }

  admits(now: number): boolean {
    return this.#hasRoom && now >= this.until;
  }

  /** A wait as short as a retry's is better than a fallback with a cold cache. */
  isUsable(now: number): boolean {
    return this.#hasRoom && this.until - now <= (this.#isOpen ? 0 : backoffMs(ATTEMPTS - 1));
  }

  isIdle(now: number): boolean {
    return this.#running.size === 0 && now >= this.#quietAt;
  }

  /** Returns a ticket, which must be handed back when the call ends. */
  enter(now: number): symbol {
    if (now >= this.#quietAt) {
      this.#failures = 0;
      this.#limit = Infinity;
    }
    const ticket = Symbol();
    this.#running.add(ticket);
    return ticket;
  }

  succeeded(ticket: symbol): void {
    if (!this.leave(ticket)) return;
    this.#failures = 0;
    this.#limit++;
  }

  failed(ticket: symbol, { message, details }: ModelFailure, now: number): void {
    this.error = message;
    this.until = Math.max(this.until, now + (details.retryAfterMs ?? 0));
    if (this.leave(ticket)) this.#count(now);
    this.#quietAt = this.until + QUIET_MS;
  }

  /** For a call that says nothing of the model's health. Returns whether it still counted. */
  leave(ticket: symbol): boolean {
    for (const wake of this.#waiting) wake();
    return this.#running.delete(ticket);
  }

  /** Resolves when a call ends, or after `limitMs`. */
  nextEnd(limitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const wake = () => {
        clearTimeout(timer);
        this.#waiting.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, limitMs).unref();
      this.#waiting.add(wake);
    });
  }

  #count(now: number): void {
    if (this.#failures++ === 0) this.#failingSince = now;
    if (this.#isOpen) {
      // As long as the outage has lasted, so that the pauses double.
      const pause = Math.min(Math.max(now - this.#failingSince, FIRST_WAIT_MS), LONGEST_WAIT_MS);
      this.until = Math.max(this.until, now + pause);
      this.#limit = 1;
      // Calls that began before now bring old news.
      this.#running.clear();
    } else if (this.#limit < Infinity) {
      this.#limit = Math.max(1, Math.ceil(this.#running.size / 2));
    }
  }
}
