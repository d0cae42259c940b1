import type { AuditDraft } from '../protocol/audit.ts';
import type {
  EventDraft,
  EventOf,
  MessageDelta,
  StreamItem,
  TaskEvent,
} from '../protocol/events.ts';
import type { TaskRecord } from '../protocol/task.ts';
import { foldRecord } from '../protocol/task-record.ts';
import type { AuditTrail } from './audit-trail.ts';
import type { Broadcast } from './broadcast.ts';
import { commitSoon } from './group-commit.ts';
import { addEvent, moveTask, project } from './log-rows.ts';
import type { SessionAppend, Sessions } from './sessions.ts';
import type { Database } from './tables.ts';
import type { UsageTotals } from './usage.ts';

/** Events for one task, valid only if its log is still as the writer saw it. */
export type Append = { drafts: EventDraft[]; audit?: AuditDraft[]; session?: SessionAppend } & (
  | { to: TaskRecord; claim?: number }
  | { create: { task_id: string; trace_id: string; idempotency_key?: string } }
);

/** Someone else appended first. Catch up and decide again. */
export class LogMoved extends Error {}

/** Another driver has claimed the task. This one must not act for it any more. */
export class ClaimLost extends Error {}

/** A team's append-only task logs. */
export class TaskLog {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
    private readonly broadcast: Broadcast,
    /** What is written in the same transaction as the events. */
    private readonly along: { audit: AuditTrail; usage: UsageTotals; sessions: Sessions },
    private readonly now: () => number,
  ) {}

  /** Commits all of the appends or none, and returns the events of each. */
  async append(...appends: Append[]): Promise<TaskEvent[][]> {
    const write = async (transaction: Database) => {
      const logs: TaskEvent[][] = [];
      for (const append of appends) logs.push(await this.#write(transaction, append));
      return logs;
    };
    // Only drivers wait in line. A cancel behind a busy one would always find that the log had moved.
    const written = await (appends.some((append) => 'claim' in append)
      ? commitSoon(this.db, write)
      : this.db.transaction().execute(write));
    for (const event of written.flat()) this.broadcast.publish(event, this.teamId);
    return written;
  }

  async read(taskId: string, after = 0, limit = Number.MAX_SAFE_INTEGER): Promise<TaskEvent[]> {
    const rows = await this.db
      .selectFrom('events')
      .select('body')
      .where('team_id', '=', this.teamId)
      .where('task_id', '=', taskId)
      .where('seq', '>', after)
      .orderBy('seq')
      .limit(limit)
      .execute();
    return rows.map((row) => JSON.parse(row.body));
  }

  /** The first event, which holds all that the task started with. */
  async spec(taskId: string): Promise<EventOf<'task.created'>> {
    const [created] = await this.read(taskId, 0, 1);
    return created as EventOf<'task.created'>;
  }

  /** Makes the caller the task's one driver. Appends under any earlier claim now fail. */
  async claim(taskId: string): Promise<number> {
    const { claim } = await commitSoon(this.db, (transaction) =>
      transaction
        .updateTable('tasks')
        .set((row) => ({ claim: row('claim', '+', 1) }))
        .where('team_id', '=', this.teamId)
        .where('id', '=', taskId)
        .returning('claim')
        .executeTakeFirstOrThrow(),
    );
    return claim;
  }

  subscribe(taskId: string, listener: (item: StreamItem) => void): () => void {
    return this.broadcast.subscribe(taskId, listener);
  }

  announce(delta: MessageDelta): void {
    this.broadcast.publish(delta, this.teamId);
  }

  async #write(db: Database, append: Append): Promise<TaskEvent[]> {
    const before = 'to' in append ? append.to : undefined;
    const { task_id, trace_id } = 'to' in append ? append.to : append.create;
    const time = new Date(this.now()).toISOString();
    const events = append.drafts.map((draft, index): TaskEvent => {
      const seq = (before?.last_seq ?? 0) + index + 1;
      return Object.assign({ task_id, seq, type: draft.type, time, trace_id }, draft);
    });
    const record = events.reduce(foldRecord, before) as TaskRecord;

    if ('to' in append) await this.#update(db, append.to, record, append.claim);
    else await this.#insert(db, record, append.create.idempotency_key);

    for (const event of events) {
      const row = { team_id: this.teamId, task_id, seq: event.seq, body: JSON.stringify(event) };
      await db.executeQuery(addEvent(this.db, row));
      if (event.type === 'model.called') await this.along.usage.add(db, record.user, event);
    }
    for (const entry of append.audit ?? []) await this.along.audit.append(db, entry);
    if (append.session) await this.along.sessions.append(append.session, time, db);
    return events;
  }

  async #insert(db: Database, record: TaskRecord, key: string | undefined): Promise<void> {
    const { numInsertedOrUpdatedRows } = await db
      .insertInto('tasks')
      .values({
        team_id: this.teamId,
        id: record.task_id,
        idempotency_key: key ?? null,
        root_id: record.root_id,
        subject_id: record.subject_id ?? null,
        job_kind: record.job?.kind ?? null,
        claim: 0,
        created_at: record.created_at,
        ...project(record),
      })
      .onConflict((conflict) => conflict.doNothing())
      .executeTakeFirst();
    if (!numInsertedOrUpdatedRows) throw new LogMoved();
  }

  async #update(db: Database, from: TaskRecord, to: TaskRecord, claim?: number): Promise<void> {
    const move = {
      team_id: this.teamId,
      id: from.task_id,
      from_seq: from.last_seq,
      ...project(to),
    };
    const [row] = (await db.executeQuery(moveTask(this.db, move))).rows;
    if (!row) throw new LogMoved();
    if (claim !== undefined && row.claim !== claim) throw new ClaimLost();
  }
}

/** Repeats a read-then-append until no other writer has come between the two. */
export async function untilCommitted<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof LogMoved)) throw error;
    }
  }
}
