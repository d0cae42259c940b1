import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** An HTTP server outside the sandbox, for one test. It counts who connects. */
export async function listener(
  answer = (_, response) => response.end('hello'),
  address = { host: '127.0.0.1', port: 0 },
  makeServer = createServer,
) {
  const server = makeServer(answer);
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

/** Serves files by path, and takes a proxy's requests as well as its own. */
export async function registry(fileAt, makeServer) {
  const asked = [];
  const answer = ({ url }, response) => {
    const path = new URL(url, 'http://own').pathname.slice(1);
    const file = fileAt(path);
    asked.push(path);
    const type = path.endsWith('/') ? 'text/html' : 'application/octet-stream';
    response.writeHead(file ? 200 : 404, { 'content-type': type }).end(file);
  };
  return { ...(await listener(answer, undefined, makeServer)), asked };
}
