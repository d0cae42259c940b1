import type { Concern } from '../../protocol/policy.ts';
import { isWithin } from '../../workspace/paths.ts';

/** The work that one command line may cause, in characters handled. */
const BUDGET = 4_000_000;
export const COST = { command: 400, lookup: 100, name: 5 };

export class TooComplex extends Error {}

/** What has been learnt of one command line. */
export class Findings {
  readonly risks = new Map<string, Concern>();
  readonly #concerns = new Map<string, Concern>();
  /** The path that each of these concerns is about, which does not exist yet. */
  readonly #missing = new Map<Concern, string>();
  readonly #made = new Set<string>();
  readonly #named = new Set<string>();
  #writesAnywhere = false;
  #spent = 0;

  get concerns(): Concern[] {
    return [...this.#concerns.values()].filter((concern) => {
      const path = this.#missing.get(concern);
      return !path || ![...this.#made].some((made) => isWithin(made, path) || isWithin(path, made));
    });
  }

  get writes(): string[] | undefined {
    return this.#writesAnywhere ? undefined : this.named;
  }

  get named(): string[] {
    return [...this.#named];
  }

  /** A part that is reached in several ways is reported once. */
  raise(concern: Concern): void {
    const key = JSON.stringify(concern);
    this.spend(key.length / 4);
    this.#concerns.set(key, concern);
  }

  /** It is dropped if any part of the command, earlier or later, may make `real`. */
  raiseUnlessMade(real: string, concern: Concern): void {
    this.#missing.set(concern, real);
    this.spend(COST.name * this.#made.size);
    this.raise(concern);
  }

  /** The command may make `real`, or anything below it. */
  make(real: string): void {
    this.spend(COST.name * this.#missing.size);
    this.#made.add(real);
  }

  write(real: string): void {
    this.#named.add(real);
  }

  writeAnywhere(): void {
    this.#writesAnywhere = true;
  }

  spend(work: number): void {
    this.#spent += work;
    if (this.#spent > BUDGET) throw new TooComplex();
  }
}
