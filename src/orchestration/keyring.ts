import { changedVariables, readKey, secretVariables } from '../models/credentials.ts';
import { yieldedSecrets } from '../models/key-command.ts';
import type { Environment } from '../protocol/environment.ts';
import type { Route } from '../protocol/models.ts';
import type { TaskRecord, TaskSpec } from '../protocol/task.ts';

export function routesOf({ agents }: Pick<TaskSpec, 'agents'>): Route[] {
  return Object.values(agents).flatMap(({ routes }) => routes);
}

/** The submitter's variables that the task needs, and that are not the same in `env`. */
export function lackingIn(env: Environment, spec: TaskSpec): string[] {
  const { openings } = spec.workspace;
  return changedVariables([...routesOf(spec), ...(openings ? [openings] : [])], env);
}

/** The values of the task's model keys and passed variables, and the keys that commands gave. */
export function secretsOf(
  spec: Pick<TaskSpec, 'agents' | 'workspace'>,
  env: Environment,
): string[] {
  const keys = routesOf(spec).flatMap(secretVariables);
  const names = [...keys, ...(spec.workspace.openings?.pass_env ?? [])];
  return [...names.flatMap((name) => readKey(env, name) ?? []), ...yieldedSecrets()];
}

type Holder = Pick<TaskRecord, 'task_id' | 'parent_id' | 'job'>;

/** The task whose keys this one uses. A job has its parent's. */
export function keyOwnerOf({ task_id, parent_id, job }: Holder): string {
  return (job && parent_id) || task_id;
}

/** Each open task's environment, with its submitter's keys. It lives in memory alone. */
export class Keyring {
  readonly #environments = new Map<string, Environment>();

  /** `own` came from whoever started the server, which after a crash is often the submitter. */
  constructor(private readonly own: Environment) {}

  /** Never someone else's keys, even under the right names. */
  get(task: Holder, spec: TaskSpec): Environment | undefined {
    const kept = this.#environments.get(keyOwnerOf(task));
    return kept ?? (this.lacks(spec).length === 0 ? this.own : undefined);
  }

  /** The submitter's variables that this server was not started with. */
  lacks(spec: TaskSpec): string[] {
    return lackingIn(this.own, spec);
  }

  set(taskId: string, env: Environment): void {
    this.#environments.set(taskId, env);
  }

  forget(taskId: string): void {
    this.#environments.delete(taskId);
  }
}
