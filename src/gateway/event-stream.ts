import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { StreamItem } from '../protocol/events.ts';
import { STOP_NOTICE } from '../protocol/wire.ts';

const HEARTBEAT_MS = 15_000;

/** Sends server-sent events, no faster than the client reads them. */
export async function sendEvents(
  response: ServerResponse,
  batches: AsyncIterable<StreamItem[]>,
  stream: AbortController,
): Promise<void> {
  const { signal } = stream;
  response.on('close', () => stream.abort());
  if (response.closed) stream.abort();
  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' });
  response.flushHeaders();
  // Proxies and browsers drop a connection that is silent for long.
  const heartbeat = setInterval(
    () => response.writableNeedDrain || response.write(':\n\n'),
    HEARTBEAT_MS,
  );

  try {
    for await (const batch of batches) {
      if (!response.write(batch.map(frameOf).join(''))) await once(response, 'drain', { signal });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearInterval(heartbeat);
    response.end(signal.reason === STOP_NOTICE ? `event: ${STOP_NOTICE}\ndata: {}\n\n` : undefined);
    stream.abort();
  }
}

function frameOf(item: StreamItem): string {
  return `${'seq' in item ? `id: ${item.seq}\n` : ''}data: ${JSON.stringify(item)}\n\n`;
}
