import type { Handlers } from '../gateway/rpc.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import type { INSIGHT_METHODS } from '../protocol/insight-methods.ts';

/** Like the tasks and their logs, these are open to every member of the team. */
export function insightHandlers({
  store,
  now,
}: Runtime): Pick<Handlers, keyof typeof INSIGHT_METHODS> {
  return {
    async 'task.trace'({ task_id, call_texts }, { teamId }) {
      const { traceOf } = await import('../insight/trace.ts');
      return traceOf(store.team(teamId), task_id, { now: now(), callTexts: call_texts });
    },

    async 'usage.get'(request, { teamId }) {
      const { usageOf } = await import('../insight/usage.ts');
      return usageOf(store.team(teamId), request, now());
    },
  };
}
