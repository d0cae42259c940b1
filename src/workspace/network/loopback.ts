import { connect, type Server, type Socket } from 'node:net';
import type { Boundary, Service } from '../sandbox/sandbox.ts';
import { Gate } from './gate.ts';
import { destinationOf, unbracketed } from './hosts.ts';
import { createProxy, splice } from './proxy.ts';

/** Above the ports that the kernel hands out, and not one that programs like to take. */
export const PROXY_PORT = 61080;
/** The names by which a command means its own loopback. */
export const OWN_NAMES = ['localhost', '127.0.0.1', '[::1]', '0.0.0.0'];
/** Each costs the server two descriptors. */
const MAX_CONNECTIONS = 512;

/** The ports of a sandbox's loopback that lead out of it. */
export function portsOf(boundary: Boundary): number[] {
  return [...new Set([PROXY_PORT, ...servicesOf(boundary).map(({ port }) => port)])];
}

/** Programs take no proxy to their own machine, so a standing host there is served as a service. */
function servicesOf({ services = [], hosts = [] }: Boundary): Service[] {
  const local = hosts.flatMap((host) => {
    const { name = '', port = 0 } = destinationOf(`http://${host}`) ?? {};
    return OWN_NAMES.includes(name) ? [{ name, port, host: unbracketed(name) }] : [];
  });
  return [...services, ...local];
}

/** Serves those ports from outside, on listening sockets that were made inside. */
export class Loopback {
  readonly gate: Gate;
  readonly #listeners: Server[] = [];
  readonly #clients = new Set<Socket>();

  constructor(private readonly boundary: Boundary) {
    this.gate = new Gate(boundary.hosts ?? []);
  }

  serve(port: number, listener: Server): void {
    const service = servicesOf(this.boundary).find((service) => service.port === port);
    const proxy = service ? undefined : createProxy(this.gate, this.boundary.proxyEnv ?? {});
    this.#listeners.push(listener.on('error', () => {}));
    listener.on('connection', (client) => {
      if (this.#clients.size >= MAX_CONNECTIONS) return void client.destroy();
      this.#clients.add(client);
      client.on('error', () => {}).on('close', () => this.#clients.delete(client));
      client.setNoDelay().allowHalfOpen = true;
      if (proxy) return void proxy.emit('connection', client);
      const host = service?.host ?? '127.0.0.1';
      splice(client, connect({ host, port, allowHalfOpen: true, noDelay: true }));
    });
  }

  close(): void {
    for (const listener of this.#listeners) listener.close();
    for (const client of this.#clients) client.destroy();
  }
}
