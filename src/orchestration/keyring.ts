import { changedVariables, type Environment } from '../models/credentials.ts';
import type { Route } from '../protocol/models.ts';
import type { TaskSpec } from '../protocol/task.ts';

export function routesOf({ agents }: Pick<TaskSpec, 'agents'>): Route[] {
  return Object.values(agents).flatMap(({ routes }) => routes);
}

/** Each open task's environment, with its submitter's keys. It lives in memory alone. */
export class Keyring {
  readonly #environments = new Map<string, Environment>();

  /** `own` came from whoever started the server, which after a crash is often the submitter. */
  constructor(private readonly own: Environment) {}

  /** Never someone else's keys, even under the right names. */
  get(taskId: string, spec: TaskSpec): Environment | undefined {
    const kept = this.#environments.get(taskId);
    return kept ?? (this.lacks(spec).length === 0 ? this.own : undefined);
  }

  /** The submitter's variables that this server was not started with. */
  lacks(spec: TaskSpec): string[] {
    return changedVariables(routesOf(spec), this.own);
  }

  set(taskId: string, env: Environment): void {
    this.#environments.set(taskId, env);
  }

  forget(taskId: string): void {
    this.#environments.delete(taskId);
  }
}
