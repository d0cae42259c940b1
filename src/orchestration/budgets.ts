import type { Budget } from '../protocol/budgets.ts';
import { addSpend, allTokens, NOTHING_SPENT } from '../protocol/spend.ts';
import { isFinished } from '../protocol/task-record.ts';
import { grouped, plural } from '../protocol/text.ts';
import type { TeamStore } from '../store/store.ts';
import { dayOf, type UsageRow } from '../store/usage.ts';
import type { TaskState } from './task-state.ts';

const MINUTE_MS = 60_000;

const WORDS: Record<keyof Budget, (amount: number) => string> = {
  usd: (amount) => `$${amount}`,
  tokens: (amount) => `${grouped(Math.round(amount))} tokens`,
  steps: (amount) => plural(amount, 'model call'),
  minutes: (amount) => (amount < 1 ? `${Math.round(amount * 60)} s` : `${+amount.toFixed(1)} min`),
};

/** Says which budget allows no more model calls, if any. Calls under way are not yet counted. */
export async function exhaustedBudget(
  team: TeamStore,
  state: TaskState,
  now: number,
): Promise<string | undefined> {
  const { budgets, user } = state.spec;
  const own = reached(budgets.task, await spentByTree(team, state));
  if (own) return taskBudgetIsSpent(state, own);

  const today = await team.usage.since(dayOf(now));
  const mine = today.filter(({ user_id }) => user_id === user);
  for (const [scope, rows] of [
    ['user', mine],
    ['team', today],
  ] as const) {
    const unit = reached(budgets[scope], spentIn(rows));
    if (!unit) continue;
    const limit = WORDS[unit](budgets[scope][unit]);
    return `The ${scope}'s budget of ${limit} a day is spent. Retry after midnight UTC, or raise budgets.${scope}.${unit} in the config.`;
  }
  return undefined;
}

export function taskBudgetIsSpent({ spec }: TaskState, unit: keyof Budget): string {
  const limit = WORDS[unit](spec.budgets.task[unit]);
  return `The task's budget of ${limit} is spent. A retry gets as much again, or what its --budget says.`;
}

export function workLeftMs({ spec, workMs }: TaskState): number {
  return spec.budgets.task.minutes * MINUTE_MS - workMs;
}

function reached(budget: Budget, spent: Budget): keyof Budget | undefined {
  return (Object.keys(WORDS) as (keyof Budget)[]).find((unit) => spent[unit] >= budget[unit]);
}

async function spentByTree(team: TeamStore, state: TaskState): Promise<Budget> {
  const { record, openChildren, workMs } = state;
  const isAlone = !record.parent_id && openChildren.length === 0;
  const tree = isAlone ? [record] : await team.records.tree(record.root_id);
  // What a finished task spent is in its parent's record.
  const open = tree.filter(({ status }) => !isFinished(status));
  const { known_cost_usd, usage, model_calls } = open.reduce(addSpend, NOTHING_SPENT);
  return {
    usd: known_cost_usd,
    tokens: allTokens(usage),
    steps: model_calls,
    minutes: workMs / MINUTE_MS,
  };
}

function spentIn(rows: readonly UsageRow[]): Budget {
  const sum = (of: (row: UsageRow) => number) => rows.reduce((total, row) => total + of(row), 0);
  return {
    usd: sum(({ cost_usd }) => cost_usd),
    tokens: sum(allTokens),
    steps: sum(({ calls }) => calls),
    minutes: sum(({ duration_ms }) => duration_ms) / MINUTE_MS,
  };
}
