import type { FileChange, FileVersion } from '../protocol/tools.ts';
import { contentOf, keepRows } from './blob-rows.ts';
import { Draft } from './draft.ts';
import { sha256 } from './hashes.ts';
import type { Quota } from './quota.ts';
import type { Database } from './tables.ts';

/** A team's large content, by its hash. Clients reach a blob only through an event. */
export class Blobs {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
    readonly quota: Quota,
  ) {}

  /** Stores content for good, outside the quota. */
  async put(content: Buffer): Promise<string> {
    const hash = sha256(content);
    await this.db
      .insertInto('blobs')
      .values({ team_id: this.teamId, hash, kept: 1, charge: 0, content })
      .onConflict((conflict) =>
        conflict
          .columns(['team_id', 'hash'])
          .doUpdateSet({ kept: 1, charge: 0 })
          .where('blobs.charge', '>', 0),
      )
      .execute();
    return hash;
  }

  async get(hash: string): Promise<Buffer> {
    const content = await contentOf(this.db, this.teamId, hash);
    if (!content) throw new Error(`The store has no blob ${hash}`);
    return content;
  }

  draft(): Draft {
    return new Draft(this.quota, this.teamId);
  }

  /** Keeps the versions in `changes` until newer ones need the room. One without stored content comes back `omitted`. */
  async keep(changes: FileChange[]): Promise<FileChange[]> {
    const versions = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
    const kept = await keepRows(this.db, this.teamId, new Set(versions.map(({ hash }) => hash)));
    const marked = (version: FileVersion | null): FileVersion | null =>
      !version || kept.has(version.hash) ? version : { ...version, omitted: true };
    return changes.map((change) => ({
      ...change,
      before: marked(change.before),
      after: marked(change.after),
    }));
  }

  /** Protects a snapshot from eviction, across restarts, in place of the owner's last one. */
  async hold(owner: string, snapshot: string): Promise<void> {
    await this.db
      .insertInto('holds')
      .values({ team_id: this.teamId, owner, snapshot })
      .onConflict((conflict) => conflict.columns(['team_id', 'owner']).doUpdateSet({ snapshot }))
      .execute();
  }

  async heldBy(owner: string): Promise<string | undefined> {
    const hold = await this.db
      .selectFrom('holds')
      .select('snapshot')
      .where('team_id', '=', this.teamId)
      .where('owner', '=', owner)
      .executeTakeFirst();
    return hold?.snapshot;
  }

  async release(...owners: string[]): Promise<void> {
    await this.db
      .deleteFrom('holds')
      .where('team_id', '=', this.teamId)
      .where('owner', 'in', owners)
      .execute();
  }
}
