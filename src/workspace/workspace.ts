import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type { Environment } from '../protocol/environment.ts';
import type { WorkspaceSpec } from '../protocol/task.ts';
import type { Blobs } from '../store/blobs.ts';
import { Capture } from './changes/capture.ts';
import type { Checkout } from './checkout.ts';
import { Commands } from './commands.ts';
import type { Leases } from './leases.ts';
import type { Masker } from './masking/masker.ts';
import { existing, isWithin } from './paths.ts';
import { commandEnvironment } from './sandbox/environment.ts';
import type { Sandbox } from './sandbox/sandbox.ts';
import { secretPaths } from './secrets.ts';
import { View, type Zone } from './view.ts';

export interface Location {
  /** As the task sees it, with links resolved. */
  real: string;
  /** Where the server finds it. */
  host: string;
  /** As change sets name it: relative to the root, or absolute if outside it. */
  path: string;
  zone: Zone;
  borrowed: boolean;
}

export interface WorkspaceParts {
  teamId: string;
  taskId: string;
  spec: WorkspaceSpec;
  /** The submitter's variables. */
  env(): Environment;
  checkout: Checkout;
  blobs: Blobs;
  leases: Leases;
  sandbox(): Promise<Sandbox>;
  makeMasker(): Masker;
  /** The task's own folder, and the project's cache. */
  scratch: string;
  cache: string;
  serverPaths: string[];
}

/** One task's hold on a project: its view of the files, its commands, and what they change. */
export class Workspace {
  readonly teamId: string;
  readonly spec: WorkspaceSpec;
  readonly blobs: Blobs;
  readonly leases: Leases;
  /** Where the files are: the project, or the task's copy of it. */
  readonly folder: string;
  readonly commands: Commands;
  readonly capture: Capture;
  #masker?: Masker;
  #secrets?: string[];
  #view?: View;

  constructor(private readonly parts: WorkspaceParts) {
    this.teamId = parts.teamId;
    this.spec = parts.spec;
    this.blobs = parts.blobs;
    this.leases = parts.leases;
    this.folder = parts.checkout.root;
    this.commands = new Commands({ ...parts, boundary: () => this.#boundary() });
    this.capture = new Capture({ ...parts, secrets: () => this.secrets });
  }

  get masker(): Masker {
    this.#masker ??= this.parts.makeMasker();
    return this.#masker;
  }

  /** The submitter's variables, keys and all. */
  get env(): Environment {
    return this.parts.env();
  }

  get secrets(): string[] {
    this.#secrets ??= secretPaths(this.spec, this.parts.serverPaths);
    return this.#secrets;
  }

  sandbox(): Promise<Sandbox> {
    return this.parts.sandbox();
  }

  get view(): View {
    this.#view ??= new View({ spec: this.spec, secrets: this.secrets, ...this.#folders });
    return this.#view;
  }

  /** Resolves links first, so that what is judged is what would be touched. */
  async locate(written: string): Promise<Location> {
    const { root, directory, toolchain } = this.spec;
    const expanded = written.replace(/^~(?=\/|$)/, () => toolchain.HOME ?? homedir());
    const absolute = resolve(directory, expanded);
    // Finding the sandbox takes time, and only says whose /tmp is meant.
    const meansTmp = /^(\/var)?\/tmp\//.test(expanded) && !isWithin(root, absolute);
    const { view } = this;
    const real = view.resolve(absolute, meansTmp ? await this.sandbox() : undefined);
    const path = isWithin(root, real) ? relative(root, real) || '.' : real;
    const borrowed = view.isBorrowed(real);
    return { real, host: view.onHost(real), path, zone: view.zone(real), borrowed };
  }

  /** The variables that commands get. */
  environment(sandbox: Sandbox): Record<string, string> {
    const setting = { ...this.spec, ...this.#folders, variables: this.#variables };
    return commandEnvironment(sandbox, setting);
  }

  #boundary() {
    const { spec, scratch, env } = this.parts;
    const services = Object.entries(spec.openings?.services ?? {});
    this.#secrets = this.#view = undefined;
    return {
      ...spec,
      ...this.#folders,
      scratch,
      hidden: existing(this.secrets),
      hosts: spec.openings?.hosts,
      services: services.map(([name, service]) => ({ name, ...service })),
      variables: this.#variables,
      proxyEnv: env(),
    };
  }

  get #folders() {
    return { temp: join(this.parts.scratch, 'tmp'), cache: this.parts.cache };
  }

  get #variables(): Record<string, string> {
    const env = this.parts.env();
    const passed = this.spec.openings?.pass_env.filter((name) => env[name] !== undefined) ?? [];
    return Object.fromEntries(passed.map((name) => [name, env[name] as string]));
  }
}
