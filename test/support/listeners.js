import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** An HTTP server outside the sandbox, for one test. It counts who connects. */
export async function listener(
  answer = (_, response) => response.end('hello'),
  address = { host: '127.0.0.1', port: 0 },
) {
  const server = createServer(answer);
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket));
  await once(server.listen(address), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const { port } = server.address();
  const host = `${address.host}:${port}`;
  return {
    server,
    port,
    host,
    url: `http://${host}`,
    connections: () => sockets.length,
    open: () => sockets.filter((socket) => !socket.destroyed).length,
  };
}
