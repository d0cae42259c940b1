import { BlockList, isIP } from 'node:net';

/** Where a connection goes. An IPv6 address is in brackets, as in a URL. */
export interface Destination {
  name: string;
  port: number;
}

/** What stands before a host in the pattern that "always" stores. */
export const HOST_PATTERN = 'host ';

const WEB_PORTS = [80, 443];
const WELL_FORMED = /^(?=.{1,253}$)([\w-]+(\.[\w-]+)*|\[[\da-f:]+\])$/;

const LOOPBACK = subnets('127.0.0.0/8', '0.0.0.0/8', '::/127');
/** Clouds hand out their machines' credentials here. */
const LINK_LOCAL = subnets('169.254.0.0/16', 'fe80::/10', 'fd00:ec2::/32');

function subnets(...ranges: string[]): (address: string) => boolean {
  const family = (address: string) => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  // Made for each question, since the first one costs 4 ms that start-up cannot spare.
  return (asked) => {
    const list = new BlockList();
    for (const [address = '', bits] of ranges.map((range) => range.split('/'))) {
      list.addSubnet(address, Number(bits), family(address));
    }
    return list.check(asked, family(asked));
  };
}

/** Where a web address leads, with each way to spell a name or a number reduced to one. */
export function destinationOf(address: string): Destination | undefined {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return undefined;
  const { hostname, port, protocol } = new URL(address);
  const name = hostname.replace(/\.$/, '');
  if (!WELL_FORMED.test(name)) return undefined;
  return { name, port: Number(port || (protocol === 'https:' ? 443 : 80)) };
}

/** As an approval names it. */
export function hostOf({ name, port }: Destination): string {
  return WEB_PORTS.includes(port) ? name : `${name}:${port}`;
}

export const unbracketed = (name: string) => name.replace(/^\[(.*)\]$/, '$1');

/** Each of `hosts` is `name` (ports 80 and 443), `name:port` or `*.name`. */
export function admits(hosts: readonly string[], { name, port }: Destination): boolean {
  return hosts.some((host) => {
    const [, pattern = '', only] = /^(.*?)(?::(\d+))?$/.exec(host.toLowerCase()) ?? [];
    if (only ? Number(only) !== port : !WEB_PORTS.includes(port)) return false;
    return pattern.startsWith('*.')
      ? !isIP(name) && name.endsWith(pattern.slice(1))
      : pattern === name;
  });
}

/** Whoever owns an approved name could point it at this machine, so that takes its own approval. */
export function admitsAddress(hosts: readonly string[], address: string, port: number): boolean {
  const named = (name: string) => admits(hosts, { name, port });
  const literal = isIP(address) === 6 ? `[${address}]` : address;
  if (LOOPBACK(address)) return named(literal) || named('localhost');
  return !LINK_LOCAL(address) || named(literal);
}
