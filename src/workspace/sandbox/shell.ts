import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { Server } from 'node:net';
import { join } from 'node:path';
import { MIB } from '../../protocol/limits.ts';
import { newId } from '../../store/hashes.ts';
import { Loopback } from '../network/loopback.ts';
import { networkSwitches } from '../network/variables.ts';
import { SYSTEM_PATH } from './environment.ts';
import type { Boundary, Sandbox } from './sandbox.ts';
import { splitAtMarker, supervisorCommand, variableList } from './supervisor.ts';

const START_TIMEOUT_MS = 60_000;
export const MAX_OUTPUT_BYTES = 256 * MIB;

/**
 * Descriptor 3 closes when the server dies, however it dies, and the watcher then notes the time
 * and ends everything.
 * `cat` gives commands a real pipe: Node's are sockets, which `/dev/stdout` cannot reopen.
 */
const LAUNCHER =
  '{ read _ <&3; true >"$0"; kill -KILL 0; } >/dev/null & "$@" 2>&1 | cat; kill -KILL 0';

/** A command's exit code, or why it has none. Without one, all of the task's processes are gone. */
export type Exit =
  | {
      code: number;
      /** Whether other processes of the task are still alive. */
      lingering: boolean;
      /** The hosts that were refused meanwhile, each as an approval would name it. */
      blocked: string[];
    }
  | { stopped: 'timeout' | 'flood' | 'died' };

export interface Sink {
  write(chunk: Buffer): void;
}

const deathNote = (scratch: string) => join(scratch, 'orphaned');

/** When the task's last shell was ended by the death of a server, if it was seen to be. */
export function orphanedAt(scratch: string): number | undefined {
  return statSync(deathNote(scratch), { throwIfNoEntry: false })?.mtimeMs;
}

/** The supervisor of one task's commands, seen from outside its sandbox. */
export class Shell {
  alive = true;
  /** Settles once all of the task's processes are gone. */
  readonly closed: Promise<unknown>;

  readonly #loopback: Loopback;

  private constructor(
    private readonly child: ChildProcessWithoutNullStreams,
    private readonly boundary: Boundary,
  ) {
    // A write to a shell that has died fails, and its `close` says so.
    child.on('error', () => {}).stdin.on('error', () => {});
    child.on('exit', () => {
      this.alive = false;
    });
    this.#loopback = new Loopback(boundary);
    child.on('message', (port, listener) => {
      if (listener instanceof Server) this.#loopback.serve(Number(port), listener);
    });
    child.on('close', () => this.#loopback.close());
    this.closed = new Promise((resolve) => child.on('close', resolve));
  }

  static async start(sandbox: Sandbox, boundary: Boundary): Promise<Shell> {
    const argv = supervisorCommand(sandbox, boundary);
    rmSync(deathNote(boundary.scratch), { force: true });
    const child = spawn('/bin/sh', ['-c', LAUNCHER, deathNote(boundary.scratch), ...argv], {
      cwd: '/',
      env: { PATH: SYSTEM_PATH },
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe', sandbox.ownLoopback ? 'ipc' : 'ignore'],
    });
    const shell = new Shell(child as ChildProcessWithoutNullStreams, boundary);
    shell.child.stdin.write(variableList(boundary.variables ?? {}));

    const said: Buffer[] = [];
    const exit = await shell.run(':', { write: (chunk) => said.push(chunk) }, START_TIMEOUT_MS);
    if ('code' in exit && exit.code === 0) return shell;
    await shell.stop();
    throw new Error(String(Buffer.concat(said)).trim() || 'the shell did not start');
  }

  /**
   * Returns when the command's own shell exits, whatever it left in the background.
   * Until then `hosts` are open. On `signal` it ends all processes, and then throws.
   */
  async run(
    command: string,
    sink: Sink,
    timeoutMs: number,
    signal?: AbortSignal,
    hosts: string[] = [],
  ): Promise<Exit> {
    signal?.throwIfAborted();
    const { stdin, stdout } = this.child;
    const marker = newId(16);
    let finish = (_: Exit) => {};
    const finished = new Promise<Exit>((resolve) => {
      finish = resolve;
    });

    let received = 0;
    const split = splitAtMarker(marker, sink);
    const onData = (chunk: Buffer) => {
      received += chunk.length;
      const end = split(chunk);
      if (!end && received <= MAX_OUTPUT_BYTES) return;
      // What background processes write from now on waits for the next command.
      stdout.off('data', onData).pause();
      if (end?.rest.length) stdout.unshift(end.rest);
      finish(
        end ? { code: end.code, lingering: end.lingering, blocked: [] } : { stopped: 'flood' },
      );
    };
    const onEnd = () => finish({ stopped: 'died' });
    const timer = setTimeout(() => finish({ stopped: 'timeout' }), timeoutMs);
    signal?.addEventListener('abort', onEnd);
    this.child.on('close', onEnd);

    stdout.on('data', onData).resume();
    this.#loopback.gate.open(hosts);
    const switches = variableList(networkSwitches(this.boundary.hosts ?? [], hosts));
    stdin.write(`${marker}\0${command}\0${switches}`);
    const exit = await finished;
    const blocked = this.#loopback.gate.close();

    clearTimeout(timer);
    signal?.removeEventListener('abort', onEnd);
    this.child.off('close', onEnd);
    stdout.off('data', onData);
    if ('code' in exit) return { ...exit, blocked };
    await this.stop();
    signal?.throwIfAborted();
    return exit;
  }

  /** Ends the supervisor and everything under it. */
  async stop(): Promise<void> {
    try {
      if (this.alive && this.child.pid) process.kill(-this.child.pid, 'SIGKILL');
    } catch {
      // It has just ended by itself.
    }
    this.alive = false;
    await this.closed;
  }
}
