import type { Concern } from '../../protocol/policy.ts';

/** The work that one command line may cause, in characters handled. */
const BUDGET = 4_000_000;
export const COST = { command: 400, lookup: 100, name: 5 };

export class TooComplex extends Error {}

/** What has been learnt of one command line. */
export class Findings {
  readonly #concerns = new Map<string, Concern>();
  #writes: Set<string> | undefined = new Set();
  #spent = 0;

  get concerns(): Concern[] {
    return [...this.#concerns.values()];
  }

  get writes(): string[] | undefined {
    return this.#writes && [...this.#writes];
  }

  /** A part that is reached in several ways is reported once. */
  raise(concern: Concern): void {
    const key = JSON.stringify(concern);
    this.spend(key.length / 4);
    this.#concerns.set(key, concern);
  }

  write(real: string): void {
    this.#writes?.add(real);
  }

  writeAnywhere(): void {
    this.#writes = undefined;
  }

  spend(work: number): void {
    this.#spent += work;
    if (this.#spent > BUDGET) throw new TooComplex();
  }
}
