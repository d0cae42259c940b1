import type { Environment } from './environment.ts';

const LOOPBACK = /^(localhost|127\.\d+\.\d+\.\d+|\[::1\])$/;

/** The URL of the proxy by which `env` says to reach `url`, if any. */
export function proxyFor(url: URL, env: Environment): string | undefined {
  const variable = proxyVariable(url, env);
  return variable && env[variable]?.replace(/^(?!\w+:\/\/)/, 'http://');
}

export function proxyVariable(url: URL, env: Environment): string | undefined {
  const spelt = (name: string) => (env[name] ? name : name.toUpperCase());
  const variable = spelt(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  if (!env[variable] || LOOPBACK.test(url.hostname)) return undefined;

  const port = url.port || (url.protocol === 'https:' ? '443' : '80');
  const exempt = (env[spelt('no_proxy')] ?? '').split(/[\s,]+/).some((entry) => {
    const domain = entry.toLowerCase().replace(/^\*?\./, '');
    const hosts = [`.${url.hostname}`, `.${url.hostname}:${port}`];
    return domain === '*' || hosts.some((host) => host.endsWith(`.${domain}`));
  });
  return exempt ? undefined : variable;
}
