import type { FileChange, FileVersion } from '../protocol/tools.ts';
import { sha256 } from './hashes.ts';
import type { Database } from './tables.ts';

/** A team's large content, by its hash. Clients reach a blob only through an event. */
export class Blobs {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
  ) {}

  async put(content: Buffer): Promise<string> {
    const hash = sha256(content);
    await this.putAll(new Map([[hash, content]]));
    return hash;
  }

  /** Stores many in one transaction. Each key must be the `sha256` of its content. */
  async putAll(contents: ReadonlyMap<string, Buffer>): Promise<void> {
    if (contents.size === 0) return;
    await this.db.transaction().execute(async (transaction) => {
      for (const [hash, content] of contents) {
        await transaction
          .insertInto('blobs')
          .values({ team_id: this.teamId, hash, kept: 1, charge: 0, content })
          .onConflict((conflict) => conflict.doNothing())
          .execute();
      }
    });
  }

  async get(hash: string): Promise<Buffer> {
    const { content } = await this.db
      .selectFrom('blobs')
      .select('content')
      .where('team_id', '=', this.teamId)
      .where('hash', '=', hash)
      .executeTakeFirstOrThrow(() => new Error(`The store has no blob ${hash}`));
    return Buffer.from(content as Uint8Array);
  }

  /** Keeps the versions in `changes` for good. One whose content is gone comes back as `omitted`. */
  async keep(changes: FileChange[]): Promise<FileChange[]> {
    const keep = async (version: FileVersion | null): Promise<FileVersion | null> => {
      if (!version || version.omitted) return version;
      const { numUpdatedRows } = await this.db
        .updateTable('blobs')
        .set({ kept: 1 })
        .where('team_id', '=', this.teamId)
        .where('hash', '=', version.hash)
        .executeTakeFirstOrThrow();
      return numUpdatedRows ? version : { ...version, omitted: true };
    };
    const kept: FileChange[] = [];
    for (const { path, before, after } of changes)
      kept.push({ path, before: await keep(before), after: await keep(after) });
    return kept;
  }

  /** Protects a snapshot from eviction, across restarts, in place of the owner's last one. */
  async hold(owner: string, snapshot: string): Promise<void> {
    await this.db
      .insertInto('holds')
      .values({ team_id: this.teamId, owner, snapshot })
      .onConflict((conflict) => conflict.columns(['team_id', 'owner']).doUpdateSet({ snapshot }))
      .execute();
  }

  async release(owner: string): Promise<void> {
    await this.db
      .deleteFrom('holds')
      .where('team_id', '=', this.teamId)
      .where('owner', '=', owner)
      .execute();
  }
}
