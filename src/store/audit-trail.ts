import type { AuditDraft, AuditEntry } from '../protocol/audit.ts';
import { chainHash, EMPTY_HEAD } from '../protocol/audit-chain.ts';
import { compiledOnce } from './compiled.ts';
import type { Database, Tables } from './tables.ts';

export interface AuditQuery {
  taskId?: string;
  /** Without it, the page is the last one. */
  after?: number;
  limit: number;
}

const lastEntry = compiledOnce((db, { team_id }: { team_id: string }) =>
  db
    .selectFrom('audit')
    .select(['seq', 'hash'])
    .where('team_id', '=', team_id)
    .orderBy('seq', 'desc')
    .limit(1),
);

const addEntry = compiledOnce((db, row: Tables['audit']) => db.insertInto('audit').values(row));

/** A team's hash-chained record of who did what. */
export class AuditTrail {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
    private readonly now: () => number,
  ) {}

  /** To be called in the transaction of what it records, so that neither exists without the other. */
  async append(transaction: Database, draft: AuditDraft): Promise<void> {
    const team = { team_id: this.teamId };
    const [head] = (await transaction.executeQuery(lastEntry(this.db, team))).rows;
    const seq = (head?.seq ?? 0) + 1;
    const content = { seq, time: new Date(this.now()).toISOString(), ...draft };
    const hash = chainHash(head ?? EMPTY_HEAD, content);
    const row = { seq, hash, task_id: draft.task_id ?? null, content: JSON.stringify(content) };
    await transaction.executeQuery(addEntry(this.db, { ...team, ...row }));
  }

  /** Makes an administrative change, and records it. */
  recorded(
    action: string,
    user: string,
    details: object,
    change: (transaction: Database) => Promise<unknown>,
  ): Promise<void> {
    return this.db.transaction().execute(async (transaction) => {
      await change(transaction);
      await this.append(transaction, { action, user, arguments: JSON.stringify(details) });
    });
  }

  async page({ taskId, after, limit }: AuditQuery): Promise<AuditEntry[]> {
    const rows = await this.db
      .selectFrom('audit')
      .select(['seq', 'content', 'hash'])
      .where('team_id', '=', this.teamId)
      .$if(taskId !== undefined, (query) => query.where('task_id', '=', taskId ?? ''))
      .where('seq', '>', after ?? 0)
      .orderBy('seq', after === undefined ? 'desc' : 'asc')
      .limit(limit)
      .execute();
    const entries = rows.map(entryOf);
    return after === undefined ? entries.reverse() : entries;
  }
}

function entryOf({
  seq,
  content,
  hash,
}: Pick<Tables['audit'], 'seq' | 'content' | 'hash'>): AuditEntry {
  try {
    return { ...JSON.parse(content), hash };
  } catch {
    // It is listed all the same, and verifying names it.
    return { seq, hash, time: '', user: '', action: 'unreadable', arguments: content };
  }
}
