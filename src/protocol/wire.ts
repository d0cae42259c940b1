export const RPC_PATH = '/rpc';
export const SOCKET_PATH = '/ws';

export function eventsPath(taskId: string): string {
  return `/tasks/${taskId}/events`;
}

/** The SSE event, and the WebSocket close reason, by which a client tells a stop from a crash. */
export const STOP_NOTICE = 'server.stopping';
