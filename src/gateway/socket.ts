import type { WebSocket } from 'ws';
import { LIMITS } from '../protocol/limits.ts';
import { Subscription } from '../protocol/methods.ts';
import { STOP_NOTICE } from '../protocol/wire.ts';
import { follow } from '../store/follow.ts';
import type { TeamStore } from '../store/store.ts';
import { answerMessage, type Invoke, parseParams } from './rpc.ts';

export interface SocketSession {
  team: TeamStore;
  invoke: Invoke;
  openStream(): AbortController;
  report(error: unknown): void;
}

const GOING_AWAY = 1001;

/** JSON-RPC over a WebSocket: every method, and subscriptions to tasks' events. */
export function serveSocket(
  socket: WebSocket,
  connection: AbortController,
  session: SocketSession,
) {
  const subscriptions = new Map<string, AbortController>();
  const send = (message: object) =>
    new Promise<unknown>((sent) => socket.send(JSON.stringify(message), sent));

  const relay = async (taskId: string, after: number, stream: AbortController) => {
    try {
      for await (const batch of follow(session.team, taskId, after, stream.signal)) {
        await Promise.all(
          batch.map((params) => send({ jsonrpc: '2.0', method: 'task.event', params })),
        );
      }
    } finally {
      stream.abort();
      if (subscriptions.get(taskId) === stream) subscriptions.delete(taskId);
    }
  };

  const invoke: Invoke = async (method, params) => {
    if (method !== 'task.subscribe' && method !== 'task.unsubscribe')
      return session.invoke(method, params);
    const { task_id, after } = parseParams(Subscription, params);
    const record = (await session.invoke('task.get', { task_id })) as { task_id: string };
    subscriptions.get(record.task_id)?.abort();
    if (method === 'task.subscribe' && !connection.signal.aborted) {
      const stream = session.openStream();
      subscriptions.set(record.task_id, stream);
      relay(record.task_id, after, stream).catch(session.report);
    }
    return record;
  };

  socket.on('message', async (data) => {
    if (connection.signal.aborted) return;
    // A client that asks but never reads would otherwise fill the server's memory.
    if (socket.bufferedAmount > LIMITS.requestBytes) return socket.terminate();
    const answer = await answerMessage(String(data), invoke, session.report);
    if (answer) await send(answer);
  });
  socket.on('close', () => connection.abort()).on('error', () => connection.abort());
  connection.signal.addEventListener('abort', () => {
    for (const stream of subscriptions.values()) stream.abort();
    socket.close(GOING_AWAY, connection.signal.reason === STOP_NOTICE ? STOP_NOTICE : undefined);
  });
}
