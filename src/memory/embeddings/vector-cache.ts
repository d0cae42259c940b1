import { hash } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Kysely, sql } from 'kysely';
import { batches } from '../../store/slices.ts';
import { openSqlite } from '../../store/sqlite.ts';
import { areAlike, normalised, quantised } from './arithmetic.ts';

const MAX_VECTORS = 500_000;
/** The probe's vector is kept under a text that no passage has. */
const PROBE = '\0';

type Database = Kysely<{ vectors: { key: Uint8Array; vector: Uint8Array } }>;

/** One model's vectors, by the hash of their text. The text itself is not kept. */
export class VectorCache {
  readonly #db: Database;

  private constructor(db: Database) {
    this.#db = db;
  }

  /** `probe` is the model's vector of a fixed text. If that has changed, all vectors are dropped. */
  static async open(file: string, probe: Float32Array): Promise<VectorCache> {
    mkdirSync(dirname(file), { recursive: true });
    const open = async () => {
      const cache = new VectorCache((await openSqlite(file)) as unknown as Database);
      await cache.#prepare(probe);
      return cache;
    };
    return open().catch((error) => {
      if (!/not a database|malformed/.test(String(error))) throw error;
      for (const ending of ['', '-wal', '-shm']) rmSync(file + ending, { force: true });
      return open();
    });
  }

  async get(text: string): Promise<Float32Array | undefined> {
    const row = await this.#db
      .selectFrom('vectors')
      .select('vector')
      .where('key', '=', keyOf(text))
      .executeTakeFirst();
    return row && normalised(Float32Array.from(new Int8Array(new Uint8Array(row.vector))));
  }

  async set(vectors: ReadonlyMap<string, Float32Array>): Promise<void> {
    const rows = [...vectors].map(([text, vector]) => ({
      key: keyOf(text),
      vector: Buffer.from(quantised(vector).buffer),
    }));
    for (const batch of batches(rows))
      await this.#db.replaceInto('vectors').values(batch).execute();
  }

  close(): Promise<void> {
    return this.#db.destroy();
  }

  async #prepare(probe: Float32Array): Promise<void> {
    const db = this.#db;
    await sql`create table if not exists vectors (key blob primary key, vector blob)`.execute(db);
    const kept = areAlike(probe, await this.get(PROBE)) ? MAX_VECTORS : 0;
    await sql`delete from vectors where rowid <= (select max(rowid) from vectors) - ${kept}`.execute(
      db,
    );
    await this.set(new Map([[PROBE, probe]]));
  }
}

function keyOf(text: string): Buffer {
  return hash('sha256', text, 'buffer').subarray(0, 16);
}
