import { createParser } from 'eventsource-parser';
import { AgencyError, messageOf } from '../protocol/errors.ts';
import type { StreamItem } from '../protocol/events.ts';
import type { Method, Output, Params } from '../protocol/methods.ts';
import { isLastEvent } from '../protocol/task-record.ts';
import { eventsPath, RPC_PATH, STOP_NOTICE } from '../protocol/wire.ts';
import type { Transport, WireResponse } from './transport.ts';

const RECONNECTS_IN_A_ROW = 8;
/** A second answer by a task's id, for one, could approve its next question unseen. */
const ONCE_ONLY: Method[] = [
  'task.create',
  'task.retry',
  'approval.resolve',
  'token.create',
  'server.stop',
  'task.undo',
  'task.merge',
];

export interface WatchOptions {
  /** The last `seq` already seen. */
  after?: number;
  signal?: AbortSignal;
}

/** The server's methods and streams, typed from the protocol. */
export class Client {
  constructor(private readonly transport: Transport) {}

  async call<M extends Method>(method: M, params: Params<M>): Promise<Output<M>> {
    const body = JSON.stringify({ jsonrpc: '2.0', id: 1, method, params });
    const headers = { 'content-type': 'application/json' };
    const repeatable = !ONCE_ONLY.includes(method) || 'idempotency_key' in params;
    const request = { method: 'POST', path: RPC_PATH, headers, body, repeatable } as const;
    return (await resultOf(await this.transport(request))) as Output<M>;
  }

  /** Yields each event once and in order, across broken connections, until the task ends. */
  async *watch(
    taskId: string,
    { after = 0, signal }: WatchOptions = {},
  ): AsyncGenerator<StreamItem> {
    let cursor = after;
    for (let failures = 0; ; failures++) {
      let fault: unknown = 'the stream ended';
      try {
        const headers = { 'last-event-id': String(cursor) };
        const path = eventsPath(encodeURIComponent(taskId));
        const response = await this.transport({ method: 'GET', path, headers, signal });
        if (response.status === 204) return;
        if (response.status !== 200) await resultOf(response);

        for await (const item of itemsOf(response)) {
          if ('seq' in item) {
            if (item.seq <= cursor) continue;
            cursor = item.seq;
            failures = 0;
          }
          yield item;
          if (isLastEvent(item)) return;
        }
      } catch (error) {
        if (signal?.aborted || error instanceof AgencyError) throw error;
        fault = error;
      }
      if (failures === RECONNECTS_IN_A_ROW) {
        throw new AgencyError('unavailable', `The connection keeps breaking: ${messageOf(fault)}`);
      }
      await new Promise((resolve) => setTimeout(resolve, 25 * 2 ** failures));
    }
  }
}

async function resultOf({ body }: WireResponse): Promise<unknown> {
  let text = '';
  for await (const chunk of body) text += chunk;
  const { result, error } = JSON.parse(text);
  if (error) throw AgencyError.fromWire(error);
  return result;
}

async function* itemsOf({ body }: WireResponse): AsyncGenerator<StreamItem> {
  const messages: { event?: string; data: string }[] = [];
  const parser = createParser({ onEvent: (message) => messages.push(message) });
  for await (const chunk of body) {
    parser.feed(chunk);
    for (const { event, data } of messages.splice(0)) {
      if (event === STOP_NOTICE) {
        throw new AgencyError(
          'unavailable',
          'The server was stopped. The task goes on when it next starts.',
        );
      }
      yield JSON.parse(data);
    }
  }
}
