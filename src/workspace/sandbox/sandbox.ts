import type { Environment } from '../../protocol/environment.ts';
import type { WorkspaceSpec } from '../../protocol/task.ts';

/** A copy of the project that commands see in its place. */
export interface StandIn {
  folder: string;
  /** Ignored folders of the real project, relative to the root, that the copy gets copy-on-write. */
  borrowed: string[];
  /** Where what commands change in those folders is kept, from one sandbox to the next. */
  layers: string;
}

/** A listener outside, which commands reach at the same port of their own loopback. */
export interface Service {
  name: string;
  port: number;
  host?: string;
}

/** What one task's commands may touch. All paths are absolute. */
export interface Boundary extends WorkspaceSpec {
  /** The task's own folder, for the sandbox's use. Commands do not see it. */
  scratch: string;
  /** Writable, like the root. */
  temp: string;
  cache: string;
  /** Inside the root, but read-only. */
  guarded: string[];
  /** Not even readable. */
  hidden: string[];
  /** Real paths outside the root that may be created, changed and removed. */
  opened?: string[];
  standIn?: StandIn;
  /** Open to every command: `name` (ports 80 and 443), `name:port` or `*.name`. */
  hosts?: string[];
  /** The submitter's `HTTPS_PROXY` and the like, by which hosts are reached. Commands never see them. */
  proxyEnv?: Environment;
  services?: Service[];
  /** More variables for commands. They may be secret. */
  variables?: Record<string, string>;
}

export interface Sandbox {
  name: string;
  /** Why commands cannot be confined on this machine, if they cannot. Each one then asks. */
  unavailable?: string;
  /** Whether it can show a copy in the project's place. */
  standsIn: boolean;
  /** Whether commands get a loopback of their own, and through it hosts and services. */
  ownLoopback?: boolean;
  /** Where the boundary's `temp` appears from inside, if not at its own path. */
  temp?: string;
  /** What to put before a command line to confine it. */
  confine(boundary: Boundary): string[];
}
