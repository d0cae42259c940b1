import { once } from 'node:events';
import { createServer, type IncomingMessage, STATUS_CODES } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Duplex } from 'node:stream';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { bodyLimit } from 'hono/body-limit';
import { Hono } from 'hono/tiny';
import type { WebSocketServer } from 'ws';
import type { Metrics } from '../insight/metrics/metrics.ts';
import { AgencyError, ERROR_KINDS } from '../protocol/errors.ts';
import { LIMITS, MIB } from '../protocol/limits.ts';
import { Subscription } from '../protocol/methods.ts';
import { isFinished } from '../protocol/task-record.ts';
import { eventsPath, RPC_PATH, SOCKET_PATH } from '../protocol/wire.ts';
import { follow } from '../store/follow.ts';
import type { Store } from '../store/store.ts';
import type { Caller } from '../store/tokens.ts';
import { admit } from './access.ts';
import { sendEvents } from './event-stream.ts';
import { RateLimit } from './rate-limit.ts';
import {
  answerMessage,
  asAgencyError,
  dispatch,
  failure,
  type Handlers,
  type Invoke,
  parseParams,
} from './rpc.ts';
import { serveSocket } from './socket.ts';
import type { Streams } from './streams.ts';

export interface GatewayParts {
  store: Store;
  handlers: Handlers;
  streams: Streams;
  metrics: Metrics;
  now(): number;
  report(error: unknown): void;
}

const CLOSE_GRACE_MS = 500;
const PROMETHEUS_TEXT = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' };

/** The server's one door: HTTP, SSE and WebSocket, on loopback. */
export class Gateway {
  readonly #rateLimit: RateLimit;
  readonly #http;
  #sockets?: WebSocketServer;

  constructor(private readonly parts: GatewayParts) {
    this.#rateLimit = new RateLimit(parts.now);
    this.#http = createServer(
      getRequestListener(this.#routes().fetch, { overrideGlobalObjects: false }),
    );
    this.#http.on('upgrade', (request, socket, head) => void this.#upgrade(request, socket, head));
  }

  /** Returns the URL. Port 0 picks a free one. */
  async listen(port: number): Promise<string> {
    await once(this.#http.listen(port, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#http.address() as AddressInfo).port}`;
  }

  async close(): Promise<void> {
    this.parts.streams.stop();
    const impatience = setTimeout(() => {
      this.#http.closeAllConnections();
      for (const socket of this.#sockets?.clients ?? []) socket.terminate();
    }, CLOSE_GRACE_MS);
    await new Promise((closed) => this.#http.close(closed));
    clearTimeout(impatience);
  }

  #routes() {
    const { store, streams, metrics, report } = this.parts;
    const app = new Hono<{ Bindings: HttpBindings; Variables: { caller: Caller } }>();

    app.use(async (c, next) => {
      c.set('caller', await admit((name) => c.req.header(name), store, this.#rateLimit));
      await next();
    });
    app.get('/healthz', (c) => c.json({ ok: true }));
    app.get('/metrics', async (c) =>
      c.body(await metrics.scrape(c.get('caller').teamId), 200, PROMETHEUS_TEXT),
    );

    const onError = () => {
      throw new AgencyError('too_large', `A request is at most ${LIMITS.requestBytes / MIB} MiB.`);
    };
    app.post(RPC_PATH, bodyLimit({ maxSize: LIMITS.requestBytes, onError }), async (c) => {
      const answer = await answerMessage(
        await c.req.text(),
        this.#invoker(c.get('caller')),
        report,
      );
      return answer ? c.json(answer) : c.body(null, 204);
    });

    app.get(eventsPath(':id'), async (c) => {
      const cursor = Number(c.req.header('last-event-id') ?? c.req.query('after') ?? 0);
      const { task_id, after } = parseParams(Subscription, {
        task_id: c.req.param('id'),
        after: cursor,
      });
      const team = store.team(c.get('caller').teamId);
      const record = await team.records.get(task_id);
      // This is what tells a browser's EventSource not to come back.
      if (isFinished(record.status) && after >= record.last_seq) return c.body(null, 204);

      const stream = streams.open(c.get('caller'));
      await sendEvents(
        c.env.outgoing,
        follow(team, record.task_id, after, stream.signal),
        stream,
      ).catch(report);
      return RESPONSE_ALREADY_SENT;
    });

    app.notFound(() => {
      const paths = `POST ${RPC_PATH}, ${SOCKET_PATH}, GET ${eventsPath('ID')}, GET /metrics and GET /healthz`;
      throw new AgencyError('not_found', `This server has ${paths}.`);
    });
    app.onError((error, c) => {
      const known = asAgencyError(error, report);
      if (known.kind === 'unauthorized') c.header('www-authenticate', 'Bearer');
      if (known.kind === 'rate_limited') c.header('retry-after', '1');
      return c.json(failure(null, known), ERROR_KINDS[known.kind].status);
    });
    return app;
  }

  async #upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const { store, streams, report } = this.parts;
    socket.on('error', () => socket.destroy());
    try {
      const caller = await admit(
        (name) => request.headers[name]?.toString(),
        store,
        this.#rateLimit,
      );
      if (request.url?.split('?')[0] !== SOCKET_PATH)
        throw new AgencyError('not_found', SOCKET_PATH);
      const { WebSocketServer } = await import('ws');
      this.#sockets ??= new WebSocketServer({ noServer: true, maxPayload: LIMITS.requestBytes });

      if (socket.destroyed) return;
      const connection = streams.open(caller);
      socket.on('close', () => connection.abort());
      this.#sockets.handleUpgrade(request, socket, head, (webSocket) => {
        const team = store.team(caller.teamId);
        const openStream = () => streams.open(caller);
        serveSocket(webSocket, connection, {
          team,
          invoke: this.#invoker(caller),
          openStream,
          report,
        });
      });
    } catch (error) {
      const { status } = ERROR_KINDS[asAgencyError(error, report).kind];
      socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n`);
    }
  }

  /** The request itself has paid for its first call. Each further one counts too. */
  #invoker(caller: Caller): Invoke {
    let calls = 0;
    return async (method, params) => {
      if (calls++ > 0) this.#rateLimit.take(caller.tokenId);
      return dispatch(this.parts.handlers, caller, method, params);
    };
  }
}
