import type { Handlers } from '../gateway/rpc.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import type { SNAPSHOT_METHODS } from '../protocol/snapshot-methods.ts';
import type { Host } from './intake.ts';

export function snapshotHandlers(
  _runtime: Runtime,
  _host: Host,
): Pick<Handlers, keyof typeof SNAPSHOT_METHODS> {
  return {};
}
