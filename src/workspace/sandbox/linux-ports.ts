import { once } from 'node:events';
import { createServer } from 'node:net';

/**
 * Listens on this namespace's loopback, and hands each socket to the server. A socket stays in the
 * namespace that it was made in, so the server can answer there with no process in between.
 */
export async function handOverPorts(ports: number[]): Promise<void> {
  for (const port of ports) {
    await handOver(port, '127.0.0.1');
    // For programs that take `localhost` to mean this. Not every machine has IPv6.
    await handOver(port, '::1').catch(() => {});
  }
}

async function handOver(port: number, host: string): Promise<void> {
  const listener = createServer().listen({ port, host });
  await once(listener, 'listening');
  await new Promise((resolve, reject) => {
    if (!process.send) throw new Error('there is no channel to the server');
    process.send(port, listener, {}, (error) => (error ? reject(error) : resolve(port)));
  });
}
