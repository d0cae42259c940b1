import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { writeFiles } from '../test/support/files.js';

const PROGRAM = join(import.meta.dirname, '../bin/agency.cjs');

export async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** A real server with a home of its own, called over HTTP. */
export class Server {
  #agent = new Agent({ keepAlive: true });

  constructor(scratch, config) {
    const home = writeFiles(mkdtempSync(join(scratch, 'home-')), {
      'config.yaml': JSON.stringify(config),
    });
    this.env = { PATH: dirname(process.execPath), HOME: scratch, AGENCY_HOME: home };
    this.start();
  }

  command(args, cwd) {
    return execFileSync(PROGRAM, args, { cwd, env: this.env });
  }

  start() {
    this.command(['server', 'status']);
    this.address = JSON.parse(readFileSync(join(this.env.AGENCY_HOME, 'server.json'), 'utf8'));
  }

  /** The server drops a connection that was idle while this program was blocked. */
  disconnect() {
    this.#agent.destroy();
    this.#agent = new Agent({ keepAlive: true });
  }

  stop() {
    this.disconnect();
    this.command(['server', 'stop']);
  }

  async call(method, params) {
    const { url, token } = this.address;
    const headers = { authorization: `Bearer ${token}` };
    const sent = request(`${url}/rpc`, { method: 'POST', headers, agent: this.#agent });
    sent.end(JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
    const { result, error } = await json((await once(sent, 'response'))[0]);
    if (error) throw new Error(error.message);
    return result;
  }

  /** `VmRSS` is the resident memory now, and `VmHWM` at its peak. */
  megabytes(field) {
    const status = readFileSync(`/proc/${this.address.pid}/status`, 'utf8');
    return new RegExp(`${field}:\\s*(\\d+)`).exec(status)[1] / 1024;
  }
}
