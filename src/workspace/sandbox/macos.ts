import { join } from 'node:path';
import type { Boundary, Sandbox } from './sandbox.ts';

/** System services that ordinary programs need: users and groups, time zones, logging. */
const SERVICES = [
  'com.apple.system.opendirectoryd.libinfo',
  'com.apple.system.opendirectoryd.membership',
  'com.apple.system.notification_center',
  'com.apple.system.logger',
  'com.apple.logd',
  'com.apple.bsd.dirhelper',
];

/** Seatbelt. macOS has no private loopback, so commands get no network at all. */
export const macosSandbox: Sandbox = {
  name: 'macOS Seatbelt',
  standsIn: false,
  confine: (boundary) => ['/usr/bin/sandbox-exec', '-p', profileOf(boundary)],
};

/** Of the rules that match, the last one wins. */
function profileOf({ root, temp, cache, guarded, hidden, opened = [] }: Boundary): string {
  const each = (filter: string, values: string[]) =>
    values.map((value) => `(${filter} "${value.replace(/["\\]/g, '\\$&')}")`).join(' ');
  const rule = (effect: string, paths: string[]) =>
    paths.length > 0 ? `(${effect} ${each('subpath', paths)})` : '';

  return [
    '(version 1)',
    '(deny default)',
    '(allow process-exec process-fork sysctl-read pseudo-tty ipc-posix-sem ipc-posix-shm)',
    '(allow signal process-info* (target same-sandbox))',
    `(allow mach-lookup ${each('global-name', SERVICES)})`,
    '(allow file-read*)',
    '(allow file-write-data file-ioctl (regex #"^/dev/(null|zero|ptmx|fd/.*|std(out|err))$"))',
    rule('allow file-write*', opened),
    rule('deny file-read-data file-write*', hidden),
    rule('allow file-read-data file-write*', [root, temp, cache]),
    rule(
      'deny file-read-data file-write*',
      hidden.filter((path) => path.startsWith(`${root}/`)),
    ),
    rule('deny file-write*', guarded),
    `(deny file-write-unlink ${each('literal', [root, join(root, '.git')])})`,
  ].join('\n');
}
