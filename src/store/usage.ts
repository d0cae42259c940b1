import { sql } from 'kysely';
import type { EventOf } from '../protocol/events.ts';
import { spendOfCall } from '../protocol/spend.ts';
import { compiledOnce } from './compiled.ts';
import { type Database, type Tables, USAGE_SUMS } from './tables.ts';

export type UsageRow = Tables['usage'];

const ADDED = Object.fromEntries(
  USAGE_SUMS.map((name) => [name, sql.raw<number>(`usage.${name} + excluded.${name}`)]),
);

const addToRow = compiledOnce((db, row: UsageRow) =>
  db
    .insertInto('usage')
    .values(row)
    .onConflict((conflict) =>
      conflict.columns(['team_id', 'day', 'user_id', 'agent', 'model']).doUpdateSet(ADDED),
    ),
);

const rowsSince = compiledOnce((db, { team_id, day }: Pick<UsageRow, 'team_id' | 'day'>) =>
  db.selectFrom('usage').selectAll().where('team_id', '=', team_id).where('day', '>=', day),
);

export function dayOf(time: string | number): string {
  return new Date(time).toISOString().slice(0, 10);
}

/** What a team has spent on models, for each day, user, agent and model. */
export class UsageTotals {
  constructor(
    private readonly db: Database,
    private readonly teamId: string,
  ) {}

  /** `transaction` is that of the event. */
  async add(transaction: Database, user_id: string, event: EventOf<'model.called'>): Promise<void> {
    const { time, agent, model, duration_ms, usage } = event;
    const key = { team_id: this.teamId, day: dayOf(time), user_id, agent, model };
    const { model_calls: calls, known_cost_usd: cost_usd, unpriced_calls } = spendOfCall(usage);
    const row = { ...key, ...usage, calls, cost_usd, unpriced_calls, duration_ms };
    await transaction.executeQuery(addToRow(this.db, row));
  }

  async since(day: string): Promise<UsageRow[]> {
    return (await this.db.executeQuery(rowsSince(this.db, { team_id: this.teamId, day }))).rows;
  }
}
