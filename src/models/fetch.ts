import type { IncomingMessage } from 'node:http';
import { isDropped } from '../protocol/errors.ts';
import { MIB } from '../protocol/limits.ts';
import { ModelFailure } from './failure.ts';
import { type Connection, connect, type Network } from './network.ts';

/** Reasoning models can think in silence for minutes. */
export const DEFAULT_TIMEOUT_MS = 300_000;
const MAX_RESPONSE_BYTES = 256 * MIB;

/** A call's signal is all that the provider packages pass on to `fetch` unchanged. */
const silenceLimits = new WeakMap<AbortSignal, number>();

/** Sets how long requests that carry this signal may stay silent. */
export function limitSilence(signal: AbortSignal, limitMs: number): void {
  silenceLimits.set(signal, limitMs);
}

/**
 * The `fetch` that providers use. Node's own cannot take a proxy for each task, and has a fixed
 * limit of five minutes of silence.
 */
export function createFetch(network: Network, maxBytes = MAX_RESPONSE_BYTES): typeof fetch {
  let connection: Connection | undefined;
  const send: typeof fetch = async (address, init = {}) => {
    const url = new URL(String(address));
    const idleMs = (init.signal && silenceLimits.get(init.signal)) ?? DEFAULT_TIMEOUT_MS;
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
        const reason = `Nothing came from ${url.origin} for ${idleMs / 1000} s.`;
        (incoming ?? outgoing).destroy(new ModelFailure(reason, 'timeout'));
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
          resolve(
            new Response(bodyOf(response, maxBytes), { status: response.statusCode, headers }),
          );
        } catch (error) {
          reject(error);
        }
      });
      outgoing.end(init.body);
    });
  };
  return send;
}

function bodyOf(incoming: IncomingMessage, maxBytes: number): ReadableStream<Uint8Array> {
  let received = 0;
  return new ReadableStream({
    start(body) {
      incoming.on('data', (chunk: Buffer) => {
        received += chunk.length;
        if (received <= maxBytes) body.enqueue(chunk);
        else incoming.destroy(new ModelFailure('The reply does not end.', 'permanent'));
      });
      incoming.on('end', () => body.close()).on('error', (error) => body.error(error));
    },
    cancel() {
      incoming.removeAllListeners('data').removeAllListeners('end').destroy();
    },
  });
}
