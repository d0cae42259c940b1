import type { Indexes } from '../memory/index/indexes.ts';
import type { Models } from '../models/models.ts';
import type { TaskRecord } from '../protocol/task.ts';
import type { Store, TeamStore } from '../store/store.ts';
import type { ToolRegistry } from '../tools/registry.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import type { AgentLoad } from './agent-load.ts';
import type { Journal } from './journal.ts';
import type { Keyring } from './keyring.ts';
import type { Queue, Ticket } from './queue.ts';

/** The parts that orchestration works with. The server wires them up. */
export interface Runtime {
  store: Store;
  queue: Queue;
  load: AgentLoad;
  keyring: Keyring;
  models: Models;
  tools: ToolRegistry;
  workspaces: Workspaces;
  indexes: Indexes;
  now(): number;
  /** For faults of the server itself. */
  report(error: unknown): void;
}

/** One driver's work on one task. */
export interface Drive {
  runtime: Runtime;
  team: TeamStore;
  journal: Journal;
  signal: AbortSignal;
}

export function ticketFor({ teamId }: Pick<TeamStore, 'teamId'>, task: TaskRecord): Ticket {
  return {
    teamId,
    taskId: task.task_id,
    priority: task.priority,
    since: Date.parse(task.job?.since ?? task.created_at),
  };
}
