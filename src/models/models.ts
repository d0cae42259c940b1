import type { Environment } from '../protocol/environment.ts';
import type { Route } from '../protocol/models.ts';
import { Breaker } from './breaker.ts';

const KEPT_BREAKERS = 256;
const KEPT_NOTES = 10_000;

/** What a conversation's log does not say, and a restart may forget. */
interface Note {
  /** Until then, it keeps to the model that last answered it. */
  stayUntil?: number;
  /** It has asked a person, so its next call comes at that person's word. */
  asked?: boolean;
}

/** What the server knows of the models across tasks. */
export class Models {
  readonly #breakers = new Map<string, Breaker>();
  readonly #notes = new Map<string, Note>();

  constructor(readonly now: () => number) {}

  /** One user's spent quota or dead proxy is not another's, so each key and proxy has its own. */
  breakerOf(route: Route, credentials: Environment): Breaker {
    let id = `${route.name}\n${route.base_url}\n${route.key_command?.digest}`;
    for (const variable in route.fingerprints) id += `\n${credentials[variable]?.trim()}`;
    const known = this.#breakers.get(id);
    if (known) return known;

    if (this.#breakers.size >= KEPT_BREAKERS) {
      for (const [other, breaker] of this.#breakers) {
        if (breaker.isIdle(this.now())) this.#breakers.delete(other);
      }
    }
    const breaker = new Breaker();
    this.#breakers.set(id, breaker);
    return breaker;
  }

  noteOf(caller: string): Note | undefined {
    return this.#notes.get(caller);
  }

  setNote(caller: string, note: Note): void {
    this.#notes.delete(caller);
    this.#notes.set(caller, note);
    const [oldest] = this.#notes.keys();
    if (oldest && this.#notes.size > KEPT_NOTES) this.#notes.delete(oldest);
  }
}
