import { lookup } from 'node:dns';
import http from 'node:http';
import { connect, isIP, type LookupFunction } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import type { Environment } from '../../protocol/environment.ts';
import { messageOf } from '../../protocol/errors.ts';
import { proxyFor } from '../../protocol/proxy-variables.ts';
import type { Gate } from './gate.ts';
import { type Destination, destinationOf, unbracketed } from './hosts.ts';

const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|upgrade)$/;
const REFUSAL = 'The sandbox lets a command reach only approved hosts.';

/** An HTTP proxy to the hosts that `gate` admits. It does not listen: hand it connections. */
export function createProxy(gate: Gate, env: Environment): http.Server {
  const direct = ({ name, port }: Destination) => ({
    host: unbracketed(name),
    port,
    lookup: lookupAmong((address) => gate.admitsAddress(address, port)),
  });

  function forward(request: http.IncomingMessage, response: http.ServerResponse): void {
    const { method, url: address = '', socket } = request;
    const destination = /^http:/i.test(address) ? destinationOf(address) : undefined;
    // The answer to a TRACE could repeat the credentials of the submitter's proxy.
    if (!destination || method === 'TRACE' || !gate.admit(socket, destination)) {
      response.writeHead(403).end(`${REFUSAL}\n`);
      return;
    }
    const url = new URL(address);
    const path = url.pathname + url.search;
    const headers = { ...endToEnd(request.headers), host: url.host };
    const upstream = proxyFor(url, env);
    const onward = upstream
      ? askUpstream(upstream, { method, path: url.origin + path, headers })
      : http.request({ ...direct(destination), method, path, headers, agent: false });

    onward.on('response', (answer) => {
      // Node reads some answers that it would throw at if asked to write them.
      guarded(socket, () => {
        response.writeHead(answer.statusCode ?? 502, endToEnd(answer.headers));
        pipeline(answer, response, () => {});
      });
    });
    onward.on('error', (error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(502).end(`${messageOf(error)}\n`);
    });
    response.on('close', () => onward.destroy());
    request.pipe(onward);
  }

  function tunnel({ url: authority }: http.IncomingMessage, client: Duplex, head: Buffer): void {
    const deny = (status: number, why: string) =>
      client.resume().end(`HTTP/1.1 ${status} ${http.STATUS_CODES[status]}\r\n\r\n${why}\n`);
    const destination = destinationOf(`https://${authority}`);
    if (!destination || !gate.admit(client, destination)) return void deny(403, REFUSAL);

    const join = (remote: Duplex) => {
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
      remote.write(head);
      splice(client, remote);
    };
    const fail = (error: Error) => client.writable && deny(502, messageOf(error));
    const path = `${destination.name}:${destination.port}`;
    const upstream = proxyFor(new URL(`https://${path}`), env);
    if (!upstream) {
      const remote = connect({ ...direct(destination), allowHalfOpen: true, noDelay: true });
      remote.on('error', fail).on('connect', () => join(remote.off('error', fail)));
      client.on('close', () => remote.connecting && remote.destroy());
      return;
    }
    const onward = askUpstream(upstream, { method: 'CONNECT', path, headers: { host: path } });
    onward.on('error', fail).on('connect', ({ statusCode }, remote, early) => {
      remote.unshift(early);
      if (statusCode === 200) return join(remote);
      remote.destroy();
      fail(new Error(`The user's own proxy answered ${statusCode}.`));
    });
    client.on('close', () => onward.destroy());
    onward.end();
  }

  return http
    .createServer((request, response) => guarded(request.socket, () => forward(request, response)))
    .on('connect', (request, client, head) => guarded(client, () => tunnel(request, client, head)));
}

/** Joins two connections. Each may finish sending before the other, and a failure ends both. */
export function splice(one: Duplex, other: Duplex): void {
  const carry = (from: Duplex, to: Duplex) => {
    from.on('error', () => to.destroy()).pipe(to);
    // What has been read is still delivered, unless the connection was cut.
    from.on('close', () => (from.readableEnded && from.writableFinished) || to.destroy());
  };
  carry(one, other);
  carry(other, one);
}

/** Nothing that a command or a host sends may end the server. */
function guarded(client: Duplex, serve: () => void): void {
  try {
    serve();
  } catch {
    client.destroy();
  }
}

/** The addresses that are judged are the ones connected to, so a second answer cannot differ. */
function lookupAmong(admitted: (address: string) => boolean): LookupFunction {
  return (name, options, done) =>
    lookup(name, { ...options, all: true }, (error, found) => {
      const addresses = error ? [] : found.filter(({ address }) => admitted(address));
      const [first] = addresses;
      if (!first) done(error ?? new Error(`${name} leads to a local address.`), []);
      else if (options.all) done(null, addresses);
      else done(null, first.address, first.family);
    });
}

function askUpstream(proxy: string, options: http.RequestOptions): http.ClientRequest {
  const { protocol, hostname, port, username, password } = new URL(proxy);
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64');
  const host = unbracketed(hostname);
  const onward = { ...options, protocol, host, port, agent: false };
  const request =
    protocol === 'https:'
      ? process
          .getBuiltinModule('node:https')
          .request({ ...onward, servername: isIP(host) ? '' : host })
      : http.request(onward);
  return username ? request.setHeader('proxy-authorization', `Basic ${login}`) : request;
}

function endToEnd(headers: http.IncomingHttpHeaders): http.IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}
