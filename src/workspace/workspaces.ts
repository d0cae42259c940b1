import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { LocalHome } from '../protocol/local-home.ts';
import type { WorkspaceSpec } from '../protocol/task.ts';
import { sha256 } from '../store/hashes.ts';
import type { TeamStore } from '../store/store.ts';
import { Checkout } from './checkout.ts';
import { realPath } from './paths.ts';
import { detectSandbox } from './sandbox/detect.ts';
import type { Sandbox } from './sandbox/sandbox.ts';
import { Workspace } from './workspace.ts';

/** A checkout remembers its files' hashes, which spares the next task a full read. */
const IDLE_CHECKOUTS = 8;

/** The workspaces of the tasks that are at work on this machine. */
export class Workspaces {
  readonly #open = new Map<string, { workspace: Workspace; checkout: Checkout }>();
  readonly #checkouts = new Map<string, Checkout>();
  #sandbox?: Promise<Sandbox>;

  constructor(private readonly home: LocalHome) {}

  sandbox(): Promise<Sandbox> {
    this.#sandbox ??= detectSandbox(this.#folder('scratch', 'probe'));
    return this.#sandbox;
  }

  open({ teamId, blobs }: TeamStore, taskId: string, spec: WorkspaceSpec): Workspace {
    const known = this.#open.get(taskId);
    if (known) return known.workspace;

    const project = sha256(`${teamId}\0${spec.root}`).slice(0, 16);
    const checkout = this.#checkouts.get(project) ?? new Checkout(spec.root, blobs);
    // Set anew, so that the map stays in order of last use.
    this.#checkouts.delete(project);
    this.#checkouts.set(project, checkout);

    const workspace = new Workspace({
      spec,
      checkout,
      blobs,
      sandbox: () => this.sandbox(),
      scratch: this.#folder('scratch', taskId),
      cache: this.#folder('cache', project),
      serverPaths: [this.home.stateDirectory, this.home.configFile],
    });
    this.#open.set(taskId, { workspace, checkout });
    return workspace;
  }

  /** Frees the task's processes and memory. Its temporary files stay until it is discarded. */
  async release(taskId: string): Promise<void> {
    await this.#open.get(taskId)?.workspace.stopProcesses();
    this.#open.delete(taskId);

    const used = new Set([...this.#open.values()].map(({ checkout }) => checkout));
    const idle = [...this.#checkouts].filter(([, checkout]) => !used.has(checkout));
    for (const [project] of idle.slice(0, -IDLE_CHECKOUTS)) this.#checkouts.delete(project);
  }

  async discard(taskId: string): Promise<void> {
    await this.release(taskId);
    // A command can leave files that it made undeletable. That must not keep the task from ending.
    await rm(this.#folder('scratch', taskId), { recursive: true, force: true }).catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((taskId) => this.release(taskId)));
  }

  #folder(kind: string, name: string): string {
    return join(realPath(this.home.stateDirectory), kind, name);
  }
}
