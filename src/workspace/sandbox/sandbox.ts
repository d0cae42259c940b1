import type { WorkspaceSpec } from '../../protocol/task.ts';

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
}

export interface Sandbox {
  name: string;
  /** Why commands cannot be confined on this machine, if they cannot. Each one then asks. */
  unavailable?: string;
  /** What to put before a command line to confine it, and where `temp` appears from inside. */
  confine(boundary: Boundary): { prefix: string[]; temp: string };
}
