import { request } from 'node:http';
import type { Transport } from './transport.ts';

/** For Node, where loading `fetch` would take longer than most commands do. */
export function httpTransport({ url, token }: { url: string; token: string }): Transport {
  return ({ method, path, headers, body, signal }) =>
    new Promise((resolve, reject) => {
      const options = {
        method,
        signal,
        agent: false,
        headers: { ...headers, authorization: `Bearer ${token}` },
      };
      request(url + path, options, (response) => {
        resolve({ status: response.statusCode ?? 0, body: response.setEncoding('utf8') });
      })
        .on('error', reject)
        .end(body);
    });
}
