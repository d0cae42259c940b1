import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { LocalHome } from '../protocol/local-home.ts';
import type { WorkspaceSpec, Worktree } from '../protocol/task.ts';
import { newId, sha256 } from '../store/hashes.ts';
import type { TeamStore } from '../store/store.ts';
import { Capture } from './changes/capture.ts';
import { Checkout } from './checkout.ts';
import { Leases } from './leases.ts';
import { Masker } from './masking/masker.ts';
import { projectSecrets } from './masking/project-secrets.ts';
import { realPath } from './paths.ts';
import { detectSandbox } from './sandbox/detect.ts';
import type { Sandbox } from './sandbox/sandbox.ts';
import { secretPaths } from './secrets.ts';
import { Workspace, type WorkspaceParts } from './workspace.ts';
import { makeWorktree, removeFolder } from './worktrees/worktrees.ts';

/** A checkout remembers its files' hashes, which spares the next task a full read. */
const IDLE_CHECKOUTS = 8;

export interface Opening extends Pick<WorkspaceParts, 'taskId' | 'spec' | 'env'> {
  /** The values to mask, besides those that the project holds. */
  keys(): string[];
}

/** The workspaces of the tasks that are at work on this machine. */
export class Workspaces {
  readonly #open = new Map<string, { workspace: Workspace; checkout: Checkout }>();
  readonly #checkouts = new Map<string, Checkout>();
  readonly #leases = new Leases();
  readonly #state: string;
  readonly #serverPaths: string[];
  readonly #salt: string;
  #sandbox?: Promise<Sandbox>;

  constructor(home: LocalHome) {
    this.#state = realPath(home.stateDirectory);
    this.#serverPaths = [home.stateDirectory, home.configFile, home.policyFile];
    // Kept apart from the log, whose placeholders would otherwise let a weak password be guessed.
    const saltFile = join(this.#state, 'salt');
    if (!existsSync(saltFile)) writeFileSync(saltFile, newId(32), { mode: 0o600 });
    this.#salt = readFileSync(saltFile, 'utf8');
  }

  sandbox(): Promise<Sandbox> {
    this.#sandbox ??= detectSandbox(join(this.#state, 'scratch/probe'));
    return this.#sandbox;
  }

  masker(root: string, keys: string[] = []): Masker {
    return new Masker(this.#salt, [...keys, ...projectSecrets(root)]);
  }

  open(team: TeamStore, opening: Opening): Workspace {
    const { taskId, spec, keys } = opening;
    const known = this.#open.get(taskId);
    if (known) return known.workspace;

    const checkout = this.checkout(team, spec.worktree?.folder ?? spec.root);
    const workspace = new Workspace({
      ...opening,
      teamId: team.teamId,
      checkout,
      blobs: team.blobs,
      leases: this.#leases,
      sandbox: () => this.sandbox(),
      makeMasker: () => this.masker(checkout.root, keys()),
      scratch: join(this.#state, 'scratch', taskId),
      cache: join(this.#state, 'cache', nameOf(team, spec.root)),
      serverPaths: this.#serverPaths,
    });
    this.#open.set(taskId, { workspace, checkout });
    return workspace;
  }

  /** The task's workspace, if it is at work. */
  of(taskId: string): Workspace | undefined {
    return this.#open.get(taskId)?.workspace;
  }

  checkout(team: TeamStore, folder: string): Checkout {
    const name = nameOf(team, folder);
    const checkout = this.#checkouts.get(name) ?? new Checkout(folder, team.blobs);
    // Set anew, so that the map stays in order of last use.
    this.#checkouts.delete(name);
    this.#checkouts.set(name, checkout);
    return checkout;
  }

  /** Copies the project. `kind` says whether the copy outlasts its task. */
  copy(spec: WorkspaceSpec, kind: 'worktrees' | 'scratch', taskId: string): Promise<Worktree> {
    const shelf = join(this.#state, kind, taskId);
    return makeWorktree(spec, shelf, secretPaths(spec, this.#serverPaths));
  }

  async removeWorktree(team: TeamStore, { folder, layers }: Worktree): Promise<void> {
    await this.#forget(nameOf(team, folder));
    await removeFolder(dirname(layers));
    await team.blobs.release(folder);
  }

  /** Frees the task's processes and memory. Its temporary files stay until it is discarded. */
  async release(taskId: string): Promise<void> {
    await this.of(taskId)?.commands.stop();
    this.#open.delete(taskId);

    const used = new Set([...this.#open.values()].map(({ checkout }) => checkout));
    const idle = [...this.#checkouts].filter(([, checkout]) => !used.has(checkout));
    await Promise.all(idle.slice(0, -IDLE_CHECKOUTS).map(([name]) => this.#forget(name)));
  }

  async discard({ blobs }: TeamStore, taskId: string): Promise<void> {
    await this.release(taskId);
    await removeFolder(join(this.#state, 'scratch', taskId));
    await Capture.release(blobs, taskId);
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((taskId) => this.release(taskId)));
  }

  async #forget(name: string): Promise<void> {
    const checkout = this.#checkouts.get(name);
    this.#checkouts.delete(name);
    await checkout?.snapshots.close();
  }
}

function nameOf({ teamId }: TeamStore, folder: string): string {
  return sha256(`${teamId}\0${folder}`).slice(0, 16);
}
