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
  #retryAfter = 0;
  /** The conversations that have failed since the last success. */
  readonly #witnesses = new Set<string>();
  readonly #running = new Map<symbol, string>();
  readonly #waiting = new Set<() => void>();

  #hasRoom(now: number): boolean {
    return this.#running.size < this.#limit || now >= this.#quietAt;
  }

  /** One conversation's failures may be its request's fault. They divert others, but stop none. */
  #isOnlyAnothersWord(caller: string): boolean {
    return this.#isOpen && this.#witnesses.size === 1 && !this.#witnesses.has(caller);
  }

  get #isOpen(): boolean {
    return this.#failures >= ATTEMPTS;
  }

  admits(now: number, caller: string): boolean {
    if (this.#isOnlyAnothersWord(caller)) return now >= this.#retryAfter;
    return this.#hasRoom(now) && now >= this.until;
  }

  /** A wait as short as a retry's is better than a fallback with a cold cache. */
  isUsable(now: number): boolean {
    return this.#hasRoom(now) && this.until - now <= (this.#isOpen ? 0 : backoffMs(ATTEMPTS - 1));
  }

  isIdle(now: number): boolean {
    return this.#running.size === 0 && now >= this.#quietAt;
  }

  /** Returns a ticket, which must be handed back when the call ends. */
  enter(now: number, caller: string): symbol {
    if (now >= this.#quietAt) {
      this.#failures = 0;
      this.#limit = Infinity;
    }
    const ticket = Symbol();
    this.#running.set(ticket, caller);
    return ticket;
  }

  succeeded(ticket: symbol): void {
    const caller = this.#running.get(ticket) ?? '';
    if (!this.leave(ticket)) return;
    if (this.#isOnlyAnothersWord(caller)) {
      this.until = this.#retryAfter;
      this.#limit = Infinity;
    }
    this.#witnesses.clear();
    this.#failures = 0;
    this.#limit++;
  }

  failed(ticket: symbol, { message, details }: ModelFailure, now: number): void {
    this.error = message;
    this.#retryAfter = Math.max(this.#retryAfter, now + (details.retryAfterMs ?? 0));
    this.until = Math.max(this.until, this.#retryAfter);
    if (this.#witnesses.size < 2) this.#witnesses.add(this.#running.get(ticket) ?? '');
    if (this.leave(ticket)) this.#count(now);
    this.#quietAt = this.until + QUIET_MS;
  }

  /** For when a person has said to try now. */
  endPause(): void {
    this.until = this.#retryAfter = 0;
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
