import type { Handlers } from '../gateway/rpc.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import type { INDEX_METHODS } from '../protocol/index-methods.ts';
import type { Host } from './intake.ts';

export function indexHandlers(
  _runtime: Runtime,
  _host: Host,
): Pick<Handlers, keyof typeof INDEX_METHODS> {
  return {};
}
