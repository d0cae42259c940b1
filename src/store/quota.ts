import { Mutex } from 'async-mutex';
import { MIB } from '../protocol/limits.ts';
import { storedAmong } from './blob-rows.ts';
import { evict, forgetOldest, type Pin } from './eviction.ts';
import { batches } from './slices.ts';
import type { Database } from './tables.ts';

export const DEFAULT_QUOTA = 2048 * MIB;
export const SOURCE_BYTES = MIB / 8;

/** How full files may make the quota. Large ones cannot crowd out code, and the rest is for trees. */
const SHARES = { history: 0.25, large: 0.5, source: 0.85 };
/** Eviction makes this much room, and so waits for as much demand, or for a refusal this much later. */
const EVICTION = { share: 1 / 32, retryMs: 30_000 };

export interface Claim {
  hash: string;
  size: number;
  /** A snapshot cannot do without its trees, so they are never refused. */
  isTree: boolean;
}

export type Content = Claim & { content: Buffer };

/** The space that the snapshots of all teams share. A database must have only one. */
export class Quota {
  /** What is in use in this process, besides the holds in the database. */
  readonly pins = new Set<Pin>();
  /** Nothing is saved during an eviction, so what a save finds stored stays stored. */
  readonly #lock = new Mutex();
  #used?: number;
  #evictedAt = Number.NEGATIVE_INFINITY;
  #demand = 0;

  constructor(
    private readonly db: Database,
    private readonly bytes = DEFAULT_QUOTA,
  ) {}

  /** Stores contents, which must be pinned, as evictable. Returns those that found no room. */
  save(teamId: string, contents: Content[]): Promise<Content[]> {
    return this.#lock.runExclusive(async () => {
      const fresh = await this.#notStored(teamId, contents);
      this.#demand += chargeFor(fresh);
      const admitted = await this.#admit(fresh);
      const rows = admitted.map(({ hash, size, content }) => ({
        team_id: teamId,
        hash,
        kept: 0,
        charge: charge(size),
        content,
      }));
      await this.db.transaction().execute(async (transaction) => {
        for (const batch of batches(rows)) {
          await transaction
            .insertInto('blobs')
            .values(batch)
            .onConflict((conflict) => conflict.doNothing())
            .execute();
        }
      });
      if (this.#used !== undefined) this.#used += chargeFor(admitted);
      const stored = new Set(admitted);
      return fresh.filter((item) => !stored.has(item));
    });
  }

  /** Those that would be stored now. */
  roomFor(claims: Claim[]): Promise<Claim[]> {
    return this.#lock.runExclusive(() => this.#admit(claims));
  }

  /** Evicts a little at a time and long before the quota is full, since a command waits for it. */
  async #admit<Item extends Claim>(claims: Item[]): Promise<Item[]> {
    this.#used ??= await this.#count();
    const admitted = this.#fitting(claims, this.#used);
    const excess = this.#used + chargeFor(claims) - this.bytes * SHARES.large;
    const step = this.bytes * EVICTION.share;
    const waited = performance.now() - this.#evictedAt >= EVICTION.retryMs;
    const due = this.#demand >= step || (waited && admitted.length < claims.length);
    if (excess <= 0 || !due) return admitted;

    this.#used = undefined;
    await forgetOldest(this.db, this.bytes * SHARES.history);
    await evict(this.db, this.pins, excess + step);
    this.#used = await this.#count();
    this.#evictedAt = performance.now();
    this.#demand = 0;
    return this.#fitting(claims, this.#used);
  }

  #fitting<Item extends Claim>(claims: Item[], used: number): Item[] {
    return claims.filter(({ size, isTree }) => {
      const share = size > SOURCE_BYTES ? SHARES.large : SHARES.source;
      const fits = isTree || used + charge(size) <= this.bytes * share;
      if (fits) used += charge(size);
      return fits;
    });
  }

  async #count(): Promise<number> {
    const { total } = await this.db
      .selectFrom('blobs')
      .select(({ fn }) => fn.sum('charge').as('total'))
      .executeTakeFirstOrThrow();
    return Number(total);
  }

  async #notStored(teamId: string, contents: Content[]): Promise<Content[]> {
    // In the order of the index, each of its pages is written once.
    const sorted = contents.toSorted((a, b) => (a.hash < b.hash ? -1 : Number(a.hash > b.hash)));
    const fresh = new Map(sorted.map((item) => [item.hash, item]));
    for (const batch of batches(fresh.keys())) {
      for (const hash of await storedAmong(this.db, teamId, batch)) fresh.delete(hash);
    }
    return [...fresh.values()];
  }
}

/** A row also takes its keys, and the end of a page that it did not fit in. */
function charge(size: number): number {
  return size + Math.min(size, 2048) + 384;
}

function chargeFor(claims: Claim[]): number {
  return claims.reduce((sum, { size }) => sum + charge(size), 0);
}
