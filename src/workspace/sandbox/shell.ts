import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { MIB } from '../../protocol/limits.ts';
import { newId } from '../../store/hashes.ts';
import { SYSTEM_PATH } from './environment.ts';
import type { Boundary, Sandbox } from './sandbox.ts';
import { supervisorCommand } from './supervisor.ts';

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

  private constructor(private readonly child: ChildProcessWithoutNullStreams) {
    // A write to a shell that has died fails, and its `close` says so.
    child.on('error', () => {}).stdin.on('error', () => {});
    child.on('exit', () => {
      this.alive = false;
    });
    this.closed = new Promise((resolve) => child.on('close', resolve));
  }

  static async start(sandbox: Sandbox, boundary: Boundary): Promise<Shell> {
    const argv = supervisorCommand(sandbox, boundary);
    rmSync(deathNote(boundary.scratch), { force: true });
    const child = spawn('/bin/sh', ['-c', LAUNCHER, deathNote(boundary.scratch), ...argv], {
      cwd: '/',
      env: { PATH: SYSTEM_PATH },
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    const shell = new Shell(child);

    const said: Buffer[] = [];
    const exit = await shell.run(':', { write: (chunk) => said.push(chunk) }, START_TIMEOUT_MS);
    if ('code' in exit && exit.code === 0) return shell;
    await shell.stop();
    throw new Error(String(Buffer.concat(said)).trim() || 'the shell did not start');
  }

  /**
   * Returns when the command's own shell exits, whatever it left in the background.
   * On `signal` it ends all processes, and then throws.
   */
  async run(
    command: string,
    sink: Sink,
    timeoutMs: number,
    signal?: AbortSignal,
    _hosts: string[] = [],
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
      finish(end ? { code: end.code, lingering: true, blocked: [] } : { stopped: 'flood' });
    };
    const onEnd = () => finish({ stopped: 'died' });
    const timer = setTimeout(() => finish({ stopped: 'timeout' }), timeoutMs);
    signal?.addEventListener('abort', onEnd);
    this.child.on('close', onEnd);

    stdout.on('data', onData).resume();
    stdin.write(`${marker}\0${command}\0`);
    const exit = await finished;

    clearTimeout(timer);
    signal?.removeEventListener('abort', onEnd);
    this.child.off('close', onEnd);
    stdout.off('data', onData);
    if ('code' in exit) return exit;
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

/** Passes output on to the sink until the marker comes, which may be split between chunks. */
function splitAtMarker(marker: string, sink: Sink) {
  const mark = Buffer.from(`\0${marker}`);
  const length = mark.length + 3;
  let held: Buffer = Buffer.alloc(0);

  return (chunk: Buffer): { code: number; rest: Buffer } | undefined => {
    const data = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    const at = data.indexOf(mark);
    if (at >= 0 && at + length <= data.length) {
      sink.write(data.subarray(0, at));
      const code = Number(String(data.subarray(at + mark.length, at + length)));
      return { code, rest: data.subarray(at + length) };
    }
    const maybe = data.indexOf(0, Math.max(0, data.length - length));
    const safe = maybe < 0 ? data.length : maybe;
    sink.write(data.subarray(0, safe));
    held = data.subarray(safe);
    return undefined;
  };
}
