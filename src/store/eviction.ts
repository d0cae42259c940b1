import { blobsOf, contentOf } from './blob-rows.ts';
import { batches, shareEventLoop } from './slices.ts';
import { decodeTree } from './stored-trees.ts';
import type { Database } from './tables.ts';

const PAGE_ROWS = 2000;

/** A snapshot that is in use, and the contents of its unfinished successor. */
export interface Pin {
  teamId: string;
  snapshot?: string;
  hashes: Set<string>;
}

/** Deletes the evictable blobs that no pin and no hold reaches. */
export async function evict(db: Database, livePins: Iterable<Pin>): Promise<void> {
  // A snapshot gets its hold before it loses its pin, so the pins are read first.
  const pins = [...livePins].map((pin) => ({ ...pin, hashes: [...pin.hashes] }));
  const holds = await db.selectFrom('holds').select(['team_id as teamId', 'snapshot']).execute();
  const teams = await db
    .selectFrom('blobs')
    .select('team_id')
    .distinct()
    .where('kept', '=', 0)
    .execute();

  for (const { team_id } of teams) {
    const ours = ({ teamId }: { teamId: string }) => teamId === team_id;
    const roots = [...pins, ...holds].filter(ours).flatMap(({ snapshot }) => snapshot ?? []);
    const needed = await reachable(db, team_id, roots);
    for (const hash of pins.filter(ours).flatMap(({ hashes }) => hashes)) needed.add(hash);
    await sweep(db, team_id, needed);
  }
}

async function reachable(db: Database, teamId: string, roots: string[]): Promise<Set<string>> {
  const found = new Set<string>();
  // The loop also meets what is added as it runs.
  const trees = new Set(roots);
  for (const hash of trees) {
    await shareEventLoop();
    found.add(hash);
    const content = await contentOf(db, teamId, hash);
    const tree = content ? decodeTree(content) : [];
    if ('shards' in tree) for (const shard of tree.shards) trees.add(shard);
    else for (const [, entry] of tree) (entry.mode === 'folder' ? trees : found).add(entry.hash);
  }
  return found;
}

async function sweep(db: Database, teamId: string, needed: Set<string>): Promise<void> {
  for (let last: string | undefined = ''; last !== undefined; ) {
    await shareEventLoop();
    const page: { hash: string; charge: number }[] = await blobsOf(db, teamId)
      .select(['hash', 'charge'])
      .where('kept', '=', 0)
      .where('hash', '>', last)
      .orderBy('hash')
      .limit(PAGE_ROWS)
      .execute();
    const unneeded = page.filter(({ hash }) => !needed.has(hash));
    for (const batch of batches(unneeded, ({ charge }) => charge)) {
      await shareEventLoop();
      // A blob can have been kept since the page was read.
      await db
        .deleteFrom('blobs')
        .where('kept', '=', 0)
        .where('team_id', '=', teamId)
        .where(
          'hash',
          'in',
          batch.map(({ hash }) => hash),
        )
        .execute();
    }
    last = page.at(-1)?.hash;
  }
}
