import type { Span } from './detection.ts';
import { isDistinctive, MIN_SECRET_LENGTH } from './values.ts';

const MAX_VALUES = 2000;

/** Two bits for each byte, so the hash is always that of the last `MIN_SECRET_LENGTH` bytes. */
const roll = (hash: number, byte: number) => ((hash << 2) ^ byte) & 0xffff;

/** Exact values, all sought in one pass. None is forgotten, so what was masked can be unmasked. */
export class KnownValues {
  readonly #byOpening = new Map<number, string[]>();
  readonly #openings = new Uint8Array(0x10000);
  #count = 0;

  constructor(private readonly limit = MAX_VALUES) {}

  get count(): number {
    return this.#count;
  }

  all(): string[] {
    return [...this.#byOpening.values()].flat();
  }

  add(value: string): void {
    if (this.#count >= this.limit || !isDistinctive(value)) return;
    const bytes = Buffer.from(value, 'latin1');
    const opening = bytes.subarray(0, MIN_SECRET_LENGTH).reduce(roll, 0);
    const alike = this.#byOpening.get(opening) ?? [];
    if (alike.includes(value)) return;
    // A copy, since a slice would keep alive the whole text that it was cut from.
    this.#byOpening.set(opening, [...alike, bytes.toString('latin1')]);
    this.#openings[opening] = 1;
    this.#count++;
  }

  findIn(text: string): Span[] {
    const spans: Span[] = [];
    const openings = this.#openings;
    if (this.#count === 0) return spans;
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = roll(hash, text.charCodeAt(at));
      if (!openings[hash]) continue;
      const start = at + 1 - MIN_SECRET_LENGTH;
      for (const value of this.#byOpening.get(hash) ?? []) {
        if (start >= 0 && text.startsWith(value, start)) {
          spans.push({ start, end: start + value.length });
        }
      }
    }
    return spans;
  }
}
