import type { TaskRecord } from '../protocol/task.ts';
import { Answers } from './answers.ts';
import { AuditTrail } from './audit-trail.ts';
import { Blobs } from './blobs.ts';
import { Broadcast, EVERY_TASK, type Listener } from './broadcast.ts';
import { sha256 } from './hashes.ts';
import { migrate } from './migrations.ts';
import { Notes } from './notes.ts';
import { Permissions } from './permissions.ts';
import { Quota } from './quota.ts';
import { Sessions } from './sessions.ts';
import type { Database } from './tables.ts';
import { TaskLog } from './task-log.ts';
import { TaskRecords, UNFINISHED } from './task-records.ts';
import { type Caller, Tokens } from './tokens.ts';
import { UsageTotals } from './usage.ts';

/** All that one team has stored. Nothing reached from here belongs to another team. */
export interface TeamStore {
  teamId: string;
  log: TaskLog;
  records: TaskRecords;
  blobs: Blobs;
  tokens: Tokens;
  permissions: Permissions;
  audit: AuditTrail;
  usage: UsageTotals;
  sessions: Sessions;
  notes: Notes;
  answers: Answers;
}

/** Only two questions are asked without a team: whose token is this, and what work is open? */
export class Store {
  readonly #broadcast = new Broadcast();

  private constructor(
    private readonly db: Database,
    private readonly now: () => number,
    private readonly quota: Quota,
  ) {}

  static async open(
    db: Database,
    now: () => number = Date.now,
    snapshotBytes?: number,
  ): Promise<Store> {
    await migrate(db);
    return new Store(db, now, new Quota(db, snapshotBytes));
  }

  team(teamId: string): TeamStore {
    const audit = new AuditTrail(this.db, teamId, this.now);
    const usage = new UsageTotals(this.db, teamId);
    const sessions = new Sessions(this.db, teamId);
    return {
      teamId,
      log: new TaskLog(this.db, teamId, this.#broadcast, { audit, usage, sessions }, this.now),
      records: new TaskRecords(this.db, teamId),
      blobs: new Blobs(this.db, teamId, this.quota),
      tokens: new Tokens(this.db, teamId, audit, this.now),
      permissions: new Permissions(this.db, teamId, audit, this.now),
      audit,
      usage,
      sessions,
      notes: new Notes(this.db, teamId, audit, this.now),
      answers: new Answers(this.db, teamId, this.now),
    };
  }

  /** Hears all that this process commits, for the operator's metrics. Returns how to stop. */
  observe(listener: Listener): () => void {
    return this.#broadcast.subscribe(EVERY_TASK, listener);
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
