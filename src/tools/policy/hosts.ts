import { HOST_PATTERN } from '../../workspace/network/hosts.ts';
import { REGISTRIES } from '../../workspace/network/registries.ts';
import { ask, type Call } from './call.ts';
import { isKnown, UNKNOWN } from './marks.ts';

const LOOPBACK = /^(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1\])(:|$)/;
const HAS_SCHEME = /^[a-z][\w+]*:\/\//i;
/** As in `git@example.com:repository`. */
const HOST_AND_PATH = /^[^/:]+:/;
const SSH_PORT = 22;

/** `sources` says where a program's hosts come from. */
export function judgeHosts(call: Call, sources: string[], operands: string[]): string[] {
  const [first = ''] = operands;
  const atLeastOne = (hosts: string[]) => (hosts.length > 0 ? hosts : [UNKNOWN]);
  const hosts = sources.flatMap((source) => {
    const registry = REGISTRIES.find((name) => name === source);
    if (registry) {
      const urls = call.words.flatMap((word) => /\b[a-z]{3,5}:\/\/.*/.exec(word) ?? []);
      return [...atLeastOne(call.scene.hostsOf(registry)), ...urls.flatMap((url) => hostIn(url))];
    }
    switch (source) {
      case 'operands':
        return atLeastOne(addressesAmong(operands)).flatMap((word) => hostIn(word));
      case 'first':
        return hostIn(first, /^\d+$/.test(operands[1] ?? '') ? Number(operands[1]) : SSH_PORT);
      case 'copied':
        return operands.filter((word) => HOST_AND_PATH.test(word)).flatMap(remoteHost);
      case 'remote': {
        const address = operands.find((word) => /^[\w+]+:\/\/|^\w+@[^/]+:/.test(word)) ?? first;
        if (!isKnown(address) || HOST_AND_PATH.test(address)) return remoteHost(address);
        return /^[./]/.test(first) ? [] : atLeastOne(call.scene.remoteHosts(first || undefined));
      }
      default:
        return [source];
    }
  });
  askHosts(call, hosts);
  return hosts;
}

export function askHosts(call: Call, hosts: string[]): void {
  for (const host of new Set(hosts)) {
    if (!isKnown(host)) ask(call, 'network', 'This would connect to a host that it does not name.');
    else
      ask(call, 'network', `This would connect to ${host}.`, {
        hosts: [host],
        pattern: HOST_PATTERN + host,
      });
  }
}

/** Beside a URL, a bare word is the value of some option. */
function addressesAmong(operands: string[]): string[] {
  if (!operands.some((word) => HAS_SCHEME.test(word))) return operands;
  return operands.filter((word) => !/^[\w-]*$/.test(word));
}

function remoteHost(address: string): string[] {
  return HAS_SCHEME.test(address) ? hostIn(address) : hostIn(address.split(':')[0] ?? '', SSH_PORT);
}

/** None for a file, or for the task's own loopback. */
export function hostIn(address: string, usualPort?: number): string[] {
  if (address.startsWith('file:')) return [];
  const [authority = ''] = address.replace(HAS_SCHEME, '').split(/[/?#]/);
  const place = authority.slice(authority.lastIndexOf('@') + 1).toLowerCase();
  if (LOOPBACK.test(place)) return [];
  const [, host, port = /^(git\+)?ssh:/.test(address) ? SSH_PORT : usualPort] =
    /^([\w.-]+|\[[\da-f:]+\])(?::(\d+))?$/.exec(place) ?? [];
  if (!host || !isKnown(authority)) return [UNKNOWN];
  return [port ? `${host}:${port}` : host];
}
