import { batches, shareEventLoop, sliceIsOver } from './slices.ts';
import type { Database } from './tables.ts';

export async function contentOf(
  db: Database,
  teamId: string,
  hash: string,
): Promise<Buffer | undefined> {
  const row = await blobsOf(db, teamId)
    .select('content')
    .where('hash', '=', hash)
    .executeTakeFirst();
  return row && Buffer.from(row.content as Uint8Array);
}

export function blobsOf(db: Database, teamId: string) {
  return db.selectFrom('blobs').where('team_id', '=', teamId);
}

export async function storedAmong(
  db: Database,
  teamId: string,
  hashes: string[],
): Promise<string[]> {
  const rows = await blobsOf(db, teamId).select('hash').where('hash', 'in', hashes).execute();
  return rows.map(({ hash }) => hash);
}

/** Takes blobs out of eviction's reach. Returns the hashes of those that were still there. */
export async function keepRows(
  db: Database,
  teamId: string,
  hashes: Set<string>,
): Promise<Set<string>> {
  const kept = new Set<string>();
  const left = batches([...hashes].sort());
  while (left.length > 0) {
    await shareEventLoop();
    await db.transaction().execute(async (transaction) => {
      for (let batch = left.pop(); batch; batch = sliceIsOver() ? undefined : left.pop()) {
        await transaction
          .updateTable('blobs')
          .set({ kept: Date.now() })
          .where('team_id', '=', teamId)
          .where('hash', 'in', batch)
          .execute();
        for (const hash of await storedAmong(transaction, teamId, batch)) kept.add(hash);
      }
    });
  }
  return kept;
}
