import { destinationOf, unbracketed } from './hosts.ts';
import { OWN_NAMES, PROXY_PORT } from './loopback.ts';

/** With no host to reach, these would retry for minutes instead of using what they have. */
const OFFLINE = {
  npm_config_offline: 'true',
  CARGO_NET_OFFLINE: 'true',
  UV_OFFLINE: '1',
  PIP_RETRIES: '0',
};

/** Java reads no proxy variable, and newer Mavens read these properties only when told to. */
const JAVA_PROXY = [
  ...['http', 'https'].map(
    (kind) => `-D${kind}.proxyHost=127.0.0.1 -D${kind}.proxyPort=${PROXY_PORT}`,
  ),
  '-Daether.connector.http.useSystemProperties=true',
].join(' ');

const bothCases = (name: string, value: string) => ({ [name]: value, [name.toUpperCase()]: value });
const noProxy = (names: string[]) => bothCases('no_proxy', names.map(unbracketed).join(','));

/** What leads programs to the sandbox's proxy. `env` has the options that they had so far. */
export function proxyVariables(env: Record<string, string>): Record<string, string> {
  const proxy = `http://127.0.0.1:${PROXY_PORT}`;
  return {
    ...bothCases('http_proxy', proxy),
    ...bothCases('https_proxy', proxy),
    ...noProxy(OWN_NAMES),
    CARGO_HTTP_PROXY: proxy,
    MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} ${JAVA_PROXY}`.trim(),
    GRADLE_OPTS: JAVA_PROXY,
  };
}

/** The variables that depend on which hosts are open: for good, and for this command. */
export function networkSwitches(standing: string[], hosts: string[]): Record<string, string> {
  if (standing.length + hosts.length === 0) return OFFLINE;
  // A name such as `localhost`, once approved, means the machine's loopback and not the task's.
  const approved = hosts.map((host) => destinationOf(`http://${host}`)?.name);
  return {
    NODE_USE_ENV_PROXY: '1',
    ...noProxy(OWN_NAMES.filter((name) => !approved.includes(name))),
  };
}
