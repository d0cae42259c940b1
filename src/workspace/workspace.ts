import { lstatSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import type { WorkspaceSpec } from '../protocol/task.ts';
import type { FileChange } from '../protocol/tools.ts';
import type { Blobs } from '../store/blobs.ts';
import type { Checkout } from './checkout.ts';
import { existing, isWithin, realPath } from './paths.ts';
import { Output } from './sandbox/output.ts';
import type { Sandbox } from './sandbox/sandbox.ts';
import { orphanedAt, Shell } from './sandbox/shell.ts';
import { secretPaths } from './secrets.ts';
import { diffTrees } from './snapshots/trees.ts';

const PROTECTED = /(^|\/)\.(git|agency)(\/|$)/i;
const SYSTEM = /^(\/private)?\/(bin|boot|dev|etc|lib\w*|proc|run|sbin|sys|usr|System|Library)\//;
/** How long processes may still write once they have been told to die. */
const KILL_MS = 30;

export interface Location {
  real: string;
  /** As change sets name it: relative to the root, or absolute if outside it. */
  path: string;
  zone: 'workspace' | 'protected' | 'secret' | 'outside';
}

export interface WorkspaceParts {
  spec: WorkspaceSpec;
  checkout: Checkout;
  blobs: Blobs;
  sandbox(): Promise<Sandbox>;
  /** The task's own folder, and the project's cache. */
  scratch: string;
  cache: string;
  serverPaths: string[];
}

/** One task's view of a project: its files, and a shell that is started on first use. */
export class Workspace {
  #shell?: Shell;
  #secrets?: string[];

  constructor(private readonly parts: WorkspaceParts) {}

  get spec(): WorkspaceSpec {
    return this.parts.spec;
  }

  get blobs(): Blobs {
    return this.parts.blobs;
  }

  sandbox(): Promise<Sandbox> {
    return this.parts.sandbox();
  }

  /** Resolves links first, so that what is judged is what would be touched. */
  locate(written: string): Location {
    const { root, directory, toolchain } = this.spec;
    const expanded = written.replace(/^~(?=\/|$)/, () => toolchain.HOME ?? homedir());
    const real = realPath(resolve(directory, expanded));
    const inside = isWithin(root, real);
    const path = inside ? relative(root, real) || '.' : real;

    // A project that itself lies in a hidden folder is not hidden from its own task.
    const hides = (secret: string) => isWithin(secret, real) && !(inside && isWithin(secret, root));
    if (this.#secretPaths().some(hides)) return { real, path, zone: 'secret' };
    if (PROTECTED.test(path) || SYSTEM.test(path)) return { real, path, zone: 'protected' };
    return { real, path, zone: inside ? 'workspace' : 'outside' };
  }

  inTurn<Result>(signal: AbortSignal, write: () => Promise<Result>): Promise<Result> {
    return this.parts.checkout.inTurn(signal, write);
  }

  /** What has changed since a snapshot, leaving out files last written after the time `until`. */
  async changesSince(
    before: string,
    until?: number,
  ): Promise<{ snapshot: string; changes: FileChange[] }> {
    this.parts.checkout.sweep();
    const snapshot = await this.#snapshot();
    const changes = await diffTrees(this.blobs, before, snapshot);
    const inTime = ({ path, after }: FileChange) =>
      until === undefined || !after || lstatSync(join(this.spec.root, path)).ctimeMs <= until;
    return { snapshot, changes: changes.filter(inTime) };
  }

  /** The latest time at which a command of a server that has died can have written a file. */
  orphanedAt(): number {
    return (orphanedAt(this.parts.scratch) ?? performance.timeOrigin) + KILL_MS;
  }

  /** Does all that could fail before a command runs, and returns a snapshot of the files. */
  async readyForCommand(signal: AbortSignal): Promise<string> {
    await this.#liveShell();
    Output.discard(this.#spool);
    return this.#snapshot(signal);
  }

  async run(command: string, timeoutMs: number, signal: AbortSignal) {
    const shell = await this.#liveShell();
    const output = new Output(this.#spool);
    const exit = await shell.run(command, output, timeoutMs, signal).finally(() => output.close());
    return { exit, output: output.content };
  }

  /** What the last command wrote before it was interrupted. */
  partialOutput(): Buffer {
    return Output.recover(this.#spool);
  }

  /** Ends every process that the task's commands left running. */
  async stopProcesses(): Promise<void> {
    await this.#shell?.stop();
  }

  /** Background processes, `/tmp` and loopback carry over from one command to the next. */
  async #liveShell(): Promise<Shell> {
    if (this.#shell?.alive) return this.#shell;
    const { spec, checkout, scratch, cache } = this.parts;
    const temp = join(scratch, 'tmp');
    for (const folder of [temp, cache]) mkdirSync(folder, { recursive: true, mode: 0o700 });

    const sandbox = await this.sandbox();
    this.#secrets = undefined;
    const hidden = existing(this.#secretPaths());
    const guard = checkout.guard();
    try {
      this.#shell = await Shell.start(sandbox, {
        ...spec,
        scratch,
        temp,
        cache,
        hidden,
        guarded: guard.paths,
      });
    } finally {
      if (this.#shell?.alive) void this.#shell.closed.then(guard.release);
      else guard.release();
    }
    return this.#shell;
  }

  #snapshot(signal?: AbortSignal): Promise<string> {
    return this.parts.checkout.snapshots.take(this.#secretPaths(), signal);
  }

  get #spool(): string {
    return join(this.parts.scratch, 'output');
  }

  #secretPaths(): string[] {
    this.#secrets ??= secretPaths(this.spec, this.parts.serverPaths);
    return this.#secrets;
  }
}
