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
