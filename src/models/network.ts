import { readFileSync } from 'node:fs';
import http from 'node:http';
import { messageOf } from '../protocol/errors.ts';
import { sha256 } from '../store/hashes.ts';
import type { Environment } from './credentials.ts';
import { ModelFailure } from './failure.ts';

export interface Connection {
  request: typeof http.request;
  options: { agent: http.Agent; ca?: string[] };
}

const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;
const connections = new Map<string, Promise<Connection>>();

/** How to reach `url` by the proxy and certificate settings of one task's submitter. */
export async function connectionTo(url: URL, env: Environment): Promise<Connection> {
  const secure = url.protocol === 'https:';
  const proxy = proxyFor(url, env);
  const extraCertificates = secure ? readCertificates(env.NODE_EXTRA_CA_CERTS) : undefined;
  const id = sha256(JSON.stringify([secure, proxy, extraCertificates]));
  const connection = connections.get(id) ?? open(secure, proxy, extraCertificates);
  connections.set(id, connection);
  return connection;
}

export function proxyFor(url: URL, env: Environment): string | undefined {
  const read = (name: string) => env[name] || env[name.toUpperCase()];
  const proxy = read(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  if (!proxy || LOOPBACK.test(url.hostname)) return undefined;

  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const exempt = (read('no_proxy') ?? '').split(/[\s,]+/).some((entry) => {
    const domain = entry.toLowerCase().replace(/^\*?\./, '');
    const hosts = [`.${url.hostname}`, `.${url.hostname}:${port}`];
    return domain === '*' || hosts.some((host) => host.endsWith(`.${domain}`));
  });
  if (exempt) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function readCertificates(file: string | undefined): string | undefined {
  try {
    return file ? readFileSync(file, 'utf8') : undefined;
  } catch (error) {
    throw new ModelFailure(`NODE_EXTRA_CA_CERTS cannot be read: ${messageOf(error)}`, false);
  }
}

async function open(secure: boolean, proxy?: string, extra?: string): Promise<Connection> {
  // Without a time-out of its own, an agent ignores a server's hint of when it drops idle sockets.
  const pooling = { keepAlive: true, timeout: 30_000 };
  if (!secure) {
    const agent = proxy
      ? new (await import('http-proxy-agent')).HttpProxyAgent(proxy, pooling)
      : new http.Agent(pooling);
    return { request: http.request, options: { agent } };
  }
  const [https, tls] = await Promise.all([import('node:https'), import('node:tls')]);
  const ca = extra ? [...tls.rootCertificates, extra] : undefined;
  const agent = proxy
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, { ...pooling, ca })
    : new https.Agent(pooling);
  return { request: https.request, options: { agent, ca } };
}
