import type { Handlers } from '../gateway/rpc.ts';
import { withDescendantWaits } from '../orchestration/ancestry.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import type { SNAPSHOT_METHODS } from '../protocol/snapshot-methods.ts';
import type { Caller } from '../store/tokens.ts';

const details = () => import('./snapshots/details.ts');

export function snapshotHandlers({
  store,
}: Runtime): Pick<Handlers, keyof typeof SNAPSHOT_METHODS> {
  const find = async (id: string, { teamId }: Caller) => {
    const team = store.team(teamId);
    return { team, task: await team.records.get(id) };
  };

  return {
    async 'task.snapshot'({ task_id }, caller) {
      const { team, task } = await find(task_id, caller);
      const [shown = task] = await withDescendantWaits(team, [task]);
      return (await import('./snapshots/progress.ts')).snapshotOf(team, shown);
    },

    async 'task.snapshotFiles'({ task_id }, caller) {
      const { team, task } = await find(task_id, caller);
      return (await details()).filesIn(team, task.task_id);
    },

    async 'task.logs'({ task_id }, caller) {
      const { team, task } = await find(task_id, caller);
      return (await details()).logsOf(team, task.task_id);
    },

    async 'task.readLog'(request, caller) {
      const { team, task } = await find(request.task_id, caller);
      return (await details()).readLogOf(team, { ...request, task_id: task.task_id });
    },
  };
}
