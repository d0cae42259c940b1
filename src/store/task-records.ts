import type { Status, TaskRecord } from '../protocol/task.ts';
import { onlyMatch, startsWith } from './prefixes.ts';
import type { Database } from './tables.ts';

const WAITING: Status[] = ['waiting_approval', 'waiting_review'];

export const UNFINISHED: Status[] = ['queued', 'running', ...WAITING];

export function retryKey(taskId: string): string {
  return `retry ${taskId}`;
}

/** Queries over a team's task records, which the log keeps up to date. */
export class TaskRecords {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
  ) {}

  async get(idPrefix: string): Promise<TaskRecord> {
    return onlyMatch(await this.matching(idPrefix), 'task', idPrefix);
  }

  /** At most two, which is enough to tell whether the prefix is unique. */
  async matching(idPrefix: string): Promise<TaskRecord[]> {
    return (await this.#tasks().where(startsWith('id', idPrefix)).limit(2).execute()).map(parse);
  }

  async byIdempotencyKey(key: string): Promise<TaskRecord | undefined> {
    const row = await this.#tasks().where('idempotency_key', '=', key).executeTakeFirst();
    return row && parse(row);
  }

  /** The tasks that undo or merge this one, oldest first. */
  async about(taskId: string): Promise<TaskRecord[]> {
    const query = this.#tasks().where('subject_id', '=', taskId).orderBy('created_at');
    return (await query.execute()).map(parse);
  }

  /** A task is retried at most once. After that, its retry is. */
  retryOf(taskId: string): Promise<TaskRecord | undefined> {
    return this.byIdempotencyKey(retryKey(taskId));
  }

  /** A root task and all of its descendants, oldest first. */
  async tree(rootId: string): Promise<TaskRecord[]> {
    const query = this.#tasks().where('root_id', '=', rootId).orderBy('created_at');
    return (await query.execute()).map(parse);
  }

  /** The jobs of one kind that have succeeded, newest first. */
  async jobsLike(kind: string, limit: number): Promise<TaskRecord[]> {
    const query = this.#tasks().where('job_kind', '=', kind).where('status', '=', 'succeeded');
    return (await query.orderBy('created_at', 'desc').limit(limit).execute()).map(parse);
  }

  async newest(limit: number, statuses?: Status[]): Promise<TaskRecord[]> {
    const query = statuses ? this.#tasks().where('status', 'in', statuses) : this.#tasks();
    return (await query.orderBy('created_at', 'desc').limit(limit).execute()).map(parse);
  }

  unfinished(): Promise<TaskRecord[]> {
    return this.newest(Number.MAX_SAFE_INTEGER, UNFINISHED);
  }

  /** Tasks with an open approval of their own, newest first. */
  waiting(): Promise<TaskRecord[]> {
    return this.newest(Number.MAX_SAFE_INTEGER, WAITING);
  }

  #tasks() {
    return this.db.selectFrom('tasks').select('record').where('team_id', '=', this.teamId);
  }
}

function parse(row: { record: string }): TaskRecord {
  return JSON.parse(row.record);
}
