import type { Database } from './tables.ts';

export interface Answer {
  task_id: string;
  time: string;
  text: string;
}

/** A team's answers that may be given again. */
export class Answers {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
    private readonly now: () => number,
  ) {}

  async get(key: string): Promise<Answer | undefined> {
    const row = await this.db
      .selectFrom('answers')
      .select(['task_id', 'created_at as time', 'text'])
      .where('team_id', '=', this.teamId)
      .where('key', '=', key)
      .where('expires_at', '>', this.#after(0))
      .executeTakeFirst();
    return row && { ...row, text: JSON.parse(row.text) };
  }

  /** Those that have expired go at the same time. */
  async put(key: string, task_id: string, text: string, lastsMs: number): Promise<void> {
    const [created_at, expires_at] = [this.#after(0), this.#after(lastsMs)];
    const answer = { task_id, text: JSON.stringify(text), created_at, expires_at };
    const all = this.db.deleteFrom('answers').where('team_id', '=', this.teamId);
    await all.where('expires_at', '<=', created_at).execute();
    await this.db
      .insertInto('answers')
      .values({ team_id: this.teamId, key, ...answer })
      .onConflict((conflict) => conflict.columns(['team_id', 'key']).doUpdateSet(answer))
      .execute();
  }

  #after(ms: number): string {
    return new Date(this.now() + ms).toISOString();
  }
}
