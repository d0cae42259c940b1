import type { IncomingMessage } from 'node:http';
import { isDropped } from '../protocol/errors.ts';
import { MIB } from '../protocol/limits.ts';
import { ModelFailure } from './failure.ts';
import { type Connection, connect, type Network } from './network.ts';

const MAX_RESPONSE_BYTES = 256 * MIB;

/**
 * The `fetch` that providers use. Node's own cannot take a proxy for each task, and has a fixed
 * limit of five minutes of silence.
 */
export function createFetch(network: Network, idleMs: number): typeof fetch {
  let connection: Connection | undefined;
  const send: typeof fetch = async (address, init = {}) => {
    const url = new URL(String(address));
    connection ??= await connect(url, network);
    const { request, options } = connection;
    return new Promise((resolve, reject) => {
      const outgoing = request(url, {
        ...options,
        method: init.method,
        headers: init.headers as Record<string, string>,
        signal: init.signal ?? undefined,
      });
      let incoming: IncomingMessage | undefined;
      const silence = setTimeout(() => {
        (incoming ?? outgoing).destroy(new Error(`nothing came for ${idleMs / 1000} s`));
      }, idleMs);

      outgoing.on('close', () => clearTimeout(silence));
      outgoing.on('error', (error) => {
        // A server may drop a kept connection just as it is reused. llama.cpp always does.
        if (outgoing.reusedSocket && !incoming && isDropped(error)) resolve(send(address, init));
        else reject(error);
      });
      outgoing.on('response', (response) => {
        incoming = response.on('data', () => silence.refresh());
        const headers = response.headers as Record<string, string>;
        try {
          resolve(new Response(bodyOf(response), { status: response.statusCode, headers }));
        } catch (error) {
          reject(error);
        }
      });
      outgoing.end(init.body);
    });
  };
  return send;
}

function bodyOf(incoming: IncomingMessage): ReadableStream<Uint8Array> {
  let received = 0;
  return new ReadableStream({
    start(body) {
      incoming.on('data', (chunk: Buffer) => {
        received += chunk.length;
        if (received <= MAX_RESPONSE_BYTES) body.enqueue(chunk);
        else incoming.destroy(new ModelFailure('The reply does not end.', false));
      });
      incoming.on('end', () => body.close()).on('error', (error) => body.error(error));
    },
    cancel() {
      incoming.removeAllListeners('data').removeAllListeners('end').destroy();
    },
  });
}
