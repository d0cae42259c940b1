import type { TaskRecord } from '../protocol/task.ts';
import { Blobs } from './blobs.ts';
import { Broadcast } from './broadcast.ts';
import { sha256 } from './hashes.ts';
import { migrate } from './migrations.ts';
import type { Database } from './tables.ts';
import { TaskLog } from './task-log.ts';
import { TaskRecords, UNFINISHED } from './task-records.ts';
import { type Caller, Tokens } from './tokens.ts';

/** All that one team has stored. Nothing reached from here belongs to another team. */
export interface TeamStore {
  teamId: string;
  log: TaskLog;
  records: TaskRecords;
  blobs: Blobs;
  tokens: Tokens;
}

/** Only two questions are asked without a team: whose token is this, and what work is open? */
export class Store {
  readonly #broadcast = new Broadcast();

  private constructor(
    private readonly db: Database,
    private readonly now: () => number,
  ) {}

  static async open(db: Database, now: () => number = Date.now): Promise<Store> {
    await migrate(db);
    return new Store(db, now);
  }

  team(teamId: string): TeamStore {
    return {
      teamId,
      log: new TaskLog(this.db, teamId, this.#broadcast, this.now),
      records: new TaskRecords(this.db, teamId),
      blobs: new Blobs(this.db, teamId),
      tokens: new Tokens(this.db, teamId, this.now),
    };
  }

  authenticate(token: string): Promise<Caller | undefined> {
    return this.db
      .selectFrom('tokens')
      .select(['team_id as teamId', 'user_id as user', 'role', 'id as tokenId'])
      .where('secret_hash', '=', sha256(token))
      .executeTakeFirst();
  }

  async unfinishedTasks(): Promise<{ teamId: string; record: TaskRecord }[]> {
    const rows = await this.db
      .selectFrom('tasks')
      .select(['team_id', 'record'])
      .where('status', 'in', UNFINISHED)
      .orderBy('created_at')
      .execute();
    return rows.map((row) => ({ teamId: row.team_id, record: JSON.parse(row.record) }));
  }

  close(): Promise<void> {
    return this.db.destroy();
  }
}
