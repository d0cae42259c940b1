import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.ts';
import { moved } from './paths.ts';
import { Output } from './sandbox/output.ts';
import type { Boundary, Sandbox } from './sandbox/sandbox.ts';
import { type Exit, orphanedAt, Shell } from './sandbox/shell.ts';

/** How long processes may still write once they have been told to die. */
const KILL_MS = 30;

/** What a person has opened to one command. */
export interface Opened {
  paths: string[];
  hosts: string[];
}

export interface CommandParts {
  checkout: Checkout;
  scratch: string;
  sandbox(): Promise<Sandbox>;
  boundary(): Omit<Boundary, 'guarded'>;
}

type Run = (
  command: string,
  timeoutMs: number,
  signal: AbortSignal,
) => Promise<{ exit: Exit; output: Buffer }>;

/** Runs one task's commands. Background processes, `/tmp` and loopback carry over between them. */
export class Commands {
  #shell?: Shell;
  /** Mounts cannot be added to a running sandbox, so a command with opened paths gets its own. */
  #oneOff?: Shell;

  constructor(private readonly parts: CommandParts) {}

  /** Does all that could fail before a command runs, and returns how to run it. */
  async ready({ paths, hosts }: Opened): Promise<Run> {
    await this.#oneOff?.stop();
    if (paths.length > 0) this.#oneOff = await this.#start(paths);
    else if (!this.#shell?.alive) this.#shell = await this.#start();
    const shell = (paths.length > 0 ? this.#oneOff : this.#shell) as Shell;
    Output.discard(this.#spool);

    return async (command, timeoutMs, signal) => {
      const output = new Output(this.#spool);
      try {
        const exit = await shell.run(command, output, timeoutMs, signal, hosts);
        return { exit, output: output.content };
      } finally {
        output.close();
        await this.#oneOff?.stop();
      }
    };
  }

  /** Ends every process that the commands left running. */
  async stop(): Promise<void> {
    await Promise.all([this.#shell?.stop(), this.#oneOff?.stop()]);
  }

  /** What the last command wrote before it was interrupted. */
  partialOutput(): Buffer {
    return Output.recover(this.#spool);
  }

  /** The latest time at which a command of a server that has died can have written a file. */
  orphanedAt(): number {
    return (orphanedAt(this.parts.scratch) ?? performance.timeOrigin) + KILL_MS;
  }

  async #start(opened?: string[]): Promise<Shell> {
    const { checkout } = this.parts;
    const sandbox = await this.parts.sandbox();
    const boundary = { ...this.parts.boundary(), opened };
    const { root, directory, worktree, temp, cache } = boundary;
    for (const folder of [temp, cache]) mkdirSync(folder, { recursive: true, mode: 0o700 });

    const guard = checkout.guard();
    const place = sandbox.standsIn
      ? { standIn: worktree, guarded: guard.paths.map((path) => moved(path, checkout.root, root)) }
      : {
          root: checkout.root,
          directory: moved(directory, root, checkout.root),
          guarded: guard.paths,
        };
    try {
      const shell = await Shell.start(sandbox, { ...boundary, ...place });
      void shell.closed.then(guard.release);
      return shell;
    } catch (error) {
      guard.release();
      throw error;
    }
  }

  get #spool(): string {
    return join(this.parts.scratch, 'output');
  }
}
