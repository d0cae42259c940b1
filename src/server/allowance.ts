import { routesOf } from '../orchestration/keyring.ts';
import type { UserConfig } from '../protocol/config.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { NewTask } from '../protocol/methods.ts';
import type { TaskSpec } from '../protocol/task.ts';

type Allowance = Pick<TaskSpec, 'budgets' | 'start_by' | 'deadline' | 'job_buffer_ms'>;

/** What a task may spend, and by when it must start and end. */
export function allowanceOf(
  { budget, deadline_ms }: NewTask,
  { budgets, scheduler }: UserConfig,
  { agents, parent, now }: Pick<TaskSpec, 'agents'> & { parent?: TaskSpec; now: number },
): Allowance {
  if (parent && budget) throw new AgencyError('invalid', "A child spends its root's budget.");
  const unpriced = budget?.usd && routesOf({ agents }).find(({ price }) => !price);
  if (unpriced) {
    throw new AgencyError(
      'config',
      `The price of ${unpriced.name} is unknown, so a budget in dollars would not hold. Give the model a price in the config, or use a budget in tokens.`,
    );
  }
  const after = (ms: number) => new Date(now + ms).toISOString();
  return {
    budgets: parent?.budgets ?? { ...budgets, task: { ...budgets.task, ...budget } },
    start_by: after(scheduler.start_within_hours * 3_600_000),
    deadline: deadline_ms ? after(deadline_ms) : undefined,
    job_buffer_ms: scheduler.job_buffer_ms,
  };
}
