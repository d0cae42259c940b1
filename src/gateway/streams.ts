import { AgencyError } from '../protocol/errors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { STOP_NOTICE } from '../protocol/wire.ts';
import type { Caller } from '../store/tokens.ts';

/** The long-lived connections, so that they can be counted and ended. */
export class Streams {
  readonly #open = new Map<AbortController, Caller>();

  /** Aborting the controller frees its place. */
  open(caller: Caller): AbortController {
    if (this.#open.size >= LIMITS.openStreams) {
      throw new AgencyError('rate_limited', `${LIMITS.openStreams} streams are open already.`);
    }
    const stream = new AbortController();
    this.#open.set(stream, caller);
    stream.signal.addEventListener('abort', () => this.#open.delete(stream));
    return stream;
  }

  revoke(tokenId: string): void {
    for (const [stream, caller] of this.#open) if (caller.tokenId === tokenId) stream.abort();
  }

  stop(): void {
    for (const stream of this.#open.keys()) stream.abort(STOP_NOTICE);
  }
}
