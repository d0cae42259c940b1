import { contentOf } from './blob-rows.ts';
import { batches, shareEventLoop } from './slices.ts';
import { decodeTree } from './stored-trees.ts';
import type { Database } from './tables.ts';

const PAGE_ROWS = 256;

/** A snapshot that is in use, or the contents so far of one that is being made. */
export interface Pin {
  teamId: string;
  snapshot?: string;
  hashes: Set<string>;
}

/**
 * Lets go of the contents of the oldest change sets, until the rest take about `bytes`. Otherwise
 * they would fill the quota in the end, and no new command could be undone.
 */
export async function forgetOldest(db: Database, bytes: number): Promise<void> {
  const history = await db
    .selectFrom('blobs')
    .select(({ fn }) => ['kept', fn.sum('charge').as('total')])
    .where('kept', '>', 0)
    .where('charge', '>', 0)
    .groupBy('kept')
    .orderBy('kept', 'desc')
    .execute();
  let newer = 0;
  const first = history.find(({ total }) => {
    const isPast = newer > bytes;
    newer += Number(total);
    return isPast;
  });
  if (!first) return;
  await db
    .updateTable('blobs')
    .set({ kept: 0 })
    .where('kept', '>', 0)
    .where('kept', '<=', first.kept)
    .where('charge', '>', 0)
    .execute();
}

/** Frees about `bytes`, if it can, by deleting what no pin or hold reaches. The largest go first. */
export async function evict(db: Database, pins: Iterable<Pin>, bytes: number): Promise<void> {
  const needed = await neededBy(db, [...pins]);
  // Many rows can have one charge, so a page also skips those of them that have been spared.
  let from = { charge: 2 ** 31 - 1, spared: 0 };
  for (let freed = 0; freed < bytes; ) {
    await shareEventLoop();
    const page = await db
      .selectFrom('blobs')
      .select(['team_id', 'hash', 'charge'])
      .where('kept', '=', 0)
      .where('charge', '<=', from.charge)
      .orderBy('charge', 'desc')
      .limit(PAGE_ROWS)
      .offset(from.spared)
      .execute();
    if (page.length === 0) return;

    const unneeded: typeof page = [];
    for (const row of page) {
      if (row.charge !== from.charge) from = { charge: row.charge, spared: 0 };
      if (needed.has(row.hash)) from.spared++;
      else unneeded.push(row);
    }
    for (const batch of batches(unneeded, ({ charge }) => charge)) {
      await shareEventLoop();
      const teams = [...new Set(batch.map(({ team_id }) => team_id))];
      const hashes = batch.map(({ hash }) => hash);
      // A blob can have been kept since the page was read.
      await db
        .deleteFrom('blobs')
        .where('team_id', 'in', teams)
        .where('hash', 'in', hashes)
        .where('kept', '=', 0)
        .execute();
      for (const { charge } of batch) freed += charge;
    }
  }
}

async function neededBy(db: Database, pins: Pin[]): Promise<Set<string>> {
  // A snapshot gets its hold before it loses its pin, so the pins are read first.
  const needed = new Set(pins.flatMap(({ hashes }) => [...hashes]));
  const roots = pins.flatMap(({ teamId, snapshot }) => (snapshot ? { teamId, snapshot } : []));
  const holds = await db.selectFrom('holds').select(['team_id as teamId', 'snapshot']).execute();

  const treesByTeam = new Map<string, Set<string>>();
  for (const { teamId, snapshot } of [...roots, ...holds]) {
    treesByTeam.set(teamId, (treesByTeam.get(teamId) ?? new Set<string>()).add(snapshot));
  }
  for (const [teamId, trees] of treesByTeam) {
    // The loop also meets the trees that it adds.
    for (const hash of trees) {
      await shareEventLoop();
      needed.add(hash);
      const content = await contentOf(db, teamId, hash);
      const tree = content ? decodeTree(content) : [];
      if ('shards' in tree) for (const shard of tree.shards) trees.add(shard);
      else for (const [, entry] of tree) (entry.mode === 'folder' ? trees : needed).add(entry.hash);
    }
  }
  return needed;
}
