import { groupBy } from '../protocol/groups.ts';
import type { UsageReport } from '../protocol/insight.ts';
import type { Input } from '../protocol/methods.ts';
import { addSpend, allInputTokens, NOTHING_SPENT, spendOfCall } from '../protocol/spend.ts';
import type { Spend } from '../protocol/task.ts';
import { isFinished } from '../protocol/task-record.ts';
import type { TeamStore } from '../store/store.ts';
import { dayOf, type UsageRow } from '../store/usage.ts';
import { pagesOf } from './pages.ts';

type Row = Spend & { key: string; title?: string };

const DAY_MS = 24 * 60 * 60 * 1000;
/** Roots are looked for among this many of the newest tasks. */
const TASKS_SEARCHED = 10_000;
const COLUMNS = { day: 'day', model: 'model', agent: 'agent', user: 'user_id' } as const;

export async function usageOf(
  team: TeamStore,
  { since: period, by, limit }: Input<'usage.get'>,
  now: number,
): Promise<UsageReport> {
  const days = period.endsWith('d') && Number(period.slice(0, -1));
  const since = days ? dayOf(now - (days - 1) * DAY_MS) : period;
  const stored = await team.usage.since(since);
  const rows = by === 'task' ? await byTask(team, since, limit) : byColumn(stored, COLUMNS[by]);
  const shown = rows.slice(0, limit).map(withCacheShare);
  return { since, by, rows: shown, total: withCacheShare(sumOf(stored)) };
}

function byColumn(stored: UsageRow[], column: (typeof COLUMNS)[keyof typeof COLUMNS]): Row[] {
  const groups = groupBy(stored, (row) => row[column]);
  const rows = [...groups].map(([key, group]) => ({ key, ...sumOf(group) }));
  return rows.sort((a, b) =>
    column === 'day'
      ? Date.parse(b.key) - Date.parse(a.key)
      : b.known_cost_usd - a.known_cost_usd || allInputTokens(b.usage) - allInputTokens(a.usage),
  );
}

/** A record's own total cannot say on which day a call was made, nor how many have no price. */
async function byTask(team: TeamStore, since: string, limit: number): Promise<Row[]> {
  const rows: Row[] = [];
  for (const task of await team.records.newest(TASKS_SEARCHED)) {
    if (rows.length === limit) break;
    if (task.parent_id || (isFinished(task.status) && task.updated_at < since)) continue;
    const spend = await spendOfTree(team, task.task_id, since);
    if (spend.model_calls > 0) rows.push({ key: task.task_id, title: task.title, ...spend });
  }
  return rows;
}

async function spendOfTree(team: TeamStore, rootId: string, since: string): Promise<Spend> {
  let spend = NOTHING_SPENT;
  for (const { task_id, model_calls } of await team.records.tree(rootId)) {
    if (model_calls === 0) continue;
    for await (const page of pagesOf(team, task_id)) {
      for (const event of page) {
        if (event.type !== 'model.called' || event.time < since) continue;
        spend = addSpend(spend, spendOfCall(event.usage));
      }
    }
  }
  return spend;
}

function sumOf(stored: UsageRow[]): Spend {
  const parts = stored.map(({ calls, unpriced_calls, cost_usd, ...tokens }) => ({
    model_calls: calls,
    usage: { ...tokens, cost_usd: unpriced_calls > 0 ? null : cost_usd },
    known_cost_usd: cost_usd,
    unpriced_calls,
  }));
  return parts.reduce(addSpend, NOTHING_SPENT);
}

function withCacheShare<Total extends Spend>(total: Total) {
  return {
    ...total,
    cache_share: total.usage.cache_read_tokens / (allInputTokens(total.usage) || 1),
  };
}
