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
          .values({ team_id: this.teamId, hash, content })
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
}
