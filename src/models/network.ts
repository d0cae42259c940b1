import { readFileSync } from 'node:fs';
import http from 'node:http';
import type { Environment } from '../protocol/environment.ts';
import { messageOf } from '../protocol/errors.ts';
import { proxyFor, proxyVariable } from '../protocol/proxy-variables.ts';
import { ModelFailure } from './failure.ts';

/** How one task's submitter reaches one provider. */
export interface Network {
  proxy?: string;
  certificatesFile?: string;
}

export interface Connection {
  request: typeof http.request;
  options: { agent: http.Agent; ca?: string[] };
}

const CERTIFICATES = 'NODE_EXTRA_CA_CERTS';

export function networkFor(baseUrl: string, env: Environment): Network {
  return { proxy: proxyFor(new URL(baseUrl), env), certificatesFile: env[CERTIFICATES] };
}

/** The variables of `env` that bear on how `baseUrl` is reached. */
export function networkVariables(baseUrl: string, env: Environment): string[] {
  const url = new URL(baseUrl);
  const certificates = url.protocol === 'https:' && env[CERTIFICATES] ? CERTIFICATES : undefined;
  return [proxyVariable(url, env), certificates].filter((name) => name !== undefined);
}

export async function connect(url: URL, { proxy, certificatesFile }: Network): Promise<Connection> {
  // Without a time-out of its own, an agent ignores a server's hint of when it drops idle sockets.
  const pooling = { keepAlive: true, timeout: 30_000 };
  if (url.protocol === 'http:') {
    const agent = proxy
      ? new (await import('http-proxy-agent')).HttpProxyAgent(proxy, pooling)
      : new http.Agent(pooling);
    return { request: http.request, options: { agent } };
  }
  const [https, tls] = [
    process.getBuiltinModule('node:https'),
    process.getBuiltinModule('node:tls'),
  ];
  const ca = certificatesFile
    ? [...tls.rootCertificates, readCertificates(certificatesFile)]
    : undefined;
  const agent = proxy
    ? new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, { ...pooling, ca })
    : new https.Agent(pooling);
  return { request: https.request, options: { agent, ca } };
}

function readCertificates(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch (error) {
    throw new ModelFailure(`NODE_EXTRA_CA_CERTS cannot be read: ${messageOf(error)}`, 'permanent', {
      sent: false,
    });
  }
}
