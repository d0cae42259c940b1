import { spawn } from 'node:child_process';
import { closeSync, fstatSync, mkdirSync, openSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { AgencyError, codeOf, isDropped } from '../protocol/errors.ts';
import {
  EXIT_ALREADY_RUNNING,
  type LocalHome,
  readAddress,
  type ServerAddress,
} from '../protocol/local-home.ts';
import { httpTransport } from './http-transport.ts';
import type { Transport } from './transport.ts';

const START_TIMEOUT_MS = 60_000;
const DYING_MS = 100;
const POLL_MS = 4;
const RESPAWN_MS = 1000;

/** Reaches this machine's server, and starts it with `serveCommand` whenever there is none. */
export function localTransport(home: LocalHome, serveCommand: string[]): Transport {
  const send: Transport = async (request) => {
    const address = runningAddress(home);
    if (address) {
      try {
        const response = await httpTransport(address)(request);
        // A restarted server takes the old port before it has written its new token.
        if (response.status !== 401) return response;
      } catch (error) {
        if (codeOf(error) !== 'ECONNREFUSED') throw error;
      }
    }
    return httpTransport(await start(home, serveCommand, address))(request);
  };

  // The server may die with the request in hand.
  return (request) =>
    send(request).catch(async (error) => {
      if (!request.repeatable || !isDropped(error)) throw error;
      await sleep(DYING_MS);
      return send(request);
    });
}

export function runningAddress(home: LocalHome): ServerAddress | undefined {
  const address = readAddress(home);
  // A dead server's port may be a stranger's by now, who must get neither token nor keys.
  return address && isRunning(address.pid) ? address : undefined;
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** Any number of clients may do this at once: a lock lets one of the servers live. */
async function start(
  home: LocalHome,
  command: string[],
  dead?: ServerAddress,
): Promise<ServerAddress> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  let attempt = spawnServer(home, command);
  while (performance.now() < deadline) {
    const address = runningAddress(home);
    if (address && address.token !== dead?.token) return address;

    const { child, logOffset, at } = attempt;
    if (child.exitCode === EXIT_ALREADY_RUNNING) {
      // The other one may have been on its way down.
      if (performance.now() - at > RESPAWN_MS) attempt = spawnServer(home, command);
    } else if (child.exitCode !== null || child.signalCode) {
      const said = String(readFileSync(home.logFile).subarray(logOffset)).trim();
      throw new AgencyError(
        child.exitCode === 2 ? 'config' : 'unavailable',
        `The server did not start. ${said}`,
      );
    }
    await sleep(POLL_MS);
  }
  throw new AgencyError('unavailable', `The server does not answer. See ${home.logFile}`);
}

function spawnServer(home: LocalHome, [program = '', ...args]: string[]) {
  mkdirSync(home.stateDirectory, { recursive: true, mode: 0o700 });
  const log = openSync(home.logFile, 'a', 0o600);
  const logOffset = fstatSync(log).size;
  // NODE_OPTIONS is meant for the user's project, and reaches its commands with each task.
  const env = {
    ...process.env,
    NODE_OPTIONS: undefined,
    AGENCY_HOME: process.env.AGENCY_HOME && home.stateDirectory,
  };
  const child = spawn(program, args, {
    cwd: '/',
    env,
    detached: true,
    stdio: ['ignore', log, log],
  });
  child.unref();
  closeSync(log);
  return { child, logOffset, at: performance.now() };
}
