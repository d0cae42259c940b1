import type { Runtime } from '../orchestration/runtime.ts';

export function insightHandlers(_runtime: Runtime) {
  return {};
}
