import type { Handlers } from '../gateway/rpc.ts';
import type { Streams } from '../gateway/streams.ts';
import { withDescendantWaits } from '../orchestration/ancestry.ts';
import { awaitEnd, cancellation, requestStop, submit } from '../orchestration/lifecycle.ts';
import { offerKeys } from '../orchestration/lost-keys.ts';
import { submitInWorktree } from '../orchestration/replays/worktrees.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { Input, Output } from '../protocol/methods.ts';
import { covers } from '../protocol/roles.ts';
import type { TaskRecord } from '../protocol/task.ts';
import { isFinished } from '../protocol/task-record.ts';
import type { Caller } from '../store/tokens.ts';
import { listDefinitions } from './definitions.ts';
import { diagnose } from './diagnosis.ts';
import { indexHandlers } from './index-handlers.ts';
import { insightHandlers } from './insight-handlers.ts';
import { type Host, planTask } from './intake.ts';
import { memoryHandlers } from './memory-handlers.ts';
import { permissionHandlers } from './permission-handlers.ts';
import { placeOf } from './project.ts';
import { retryTask } from './retry.ts';
import { remember } from './session-intake.ts';
import { snapshotHandlers } from './snapshot-handlers.ts';

/** Most tasks never need the diff library. */
const reports = () => import('./reports.ts');

export interface Controls {
  streams: Streams;
  status(): Output<'server.status'>;
  stop(): void;
}

/** Joins each method of the protocol to the part that does its work. */
export function createHandlers(runtime: Runtime, host: Host, server: Controls): Handlers {
  const teamOf = (caller: Caller) => runtime.store.team(caller.teamId);
  const getTask = async (id: string, caller: Caller) => {
    const team = teamOf(caller);
    const [task] = await withDescendantWaits(team, [await team.records.get(id)]);
    return task as TaskRecord;
  };
  const taskToDirect = async (id: string, caller: Caller) => {
    const task = await teamOf(caller).records.get(id);
    if (covers(caller.role, task.role)) return task;
    throw new AgencyError(
      'forbidden',
      `This task is an ${task.role}'s, and this token a lesser role's.`,
    );
  };
  const replay =
    (kind: 'undo' | 'merge') => async (request: Input<'task.undo'>, caller: Caller) => {
      await taskToDirect(request.task_id, caller);
      const { replayTask } = await import('../orchestration/replays/replay.ts');
      return replayTask(runtime, caller, kind, request);
    };

  return {
    async 'task.create'(request, caller) {
      const submission = await planTask(request, caller, runtime, host);
      const team = teamOf(caller);
      const created = await (request.worktree ? submitInWorktree : submit)(
        runtime,
        team,
        submission,
      );
      await remember(submission.spec, team);
      return created;
    },

    'task.get': ({ task_id }, caller) => getTask(task_id, caller),

    async 'task.list'({ status, limit }, caller) {
      const team = teamOf(caller);
      const open = status && !isFinished(status);
      // An open task's status may be a descendant's, which the table does not know.
      const found = await (open
        ? team.records.unfinished()
        : team.records.newest(limit, status && [status]));
      const tasks = await withDescendantWaits(team, found);
      return tasks.filter((task) => !status || task.status === status).slice(0, limit);
    },

    async 'task.events'({ task_id, after, limit }, caller) {
      const { log, records } = teamOf(caller);
      return log.read((await records.get(task_id)).task_id, after, limit);
    },

    async 'task.diff'({ task_id }, caller) {
      const masker =
        caller.role === 'reader' ? (root: string) => runtime.workspaces.masker(root) : undefined;
      return (await reports()).diffOf(teamOf(caller), await getTask(task_id, caller), masker);
    },

    'task.files': async ({ task_id }, caller) =>
      (await reports()).filesOf(teamOf(caller), await getTask(task_id, caller)),

    'task.receipt': async ({ task_id }, caller) =>
      (await reports()).receiptOf(runtime, teamOf(caller), await getTask(task_id, caller)),

    'task.undo': replay('undo'),

    'task.merge': replay('merge'),

    async 'task.cancel'(params, caller) {
      const team = teamOf(caller);
      const { task_id } = await taskToDirect(params.task_id, caller);
      await requestStop(runtime, team, task_id, cancellation(`Cancelled by ${caller.user}.`));
      await awaitEnd(team, task_id);
      return getTask(task_id, caller);
    },

    'task.retry': async (request, caller) =>
      retryTask(await taskToDirect(request.task_id, caller), request, caller, runtime, host),

    'definition.list': async ({ directory }) =>
      listDefinitions(placeOf(directory, host.home).root, host.home),

    async 'task.offerKeys'({ task_id, env }, caller) {
      await offerKeys(
        runtime,
        teamOf(caller),
        await taskToDirect(task_id, caller),
        env,
        caller.user,
      );
      return getTask(task_id, caller);
    },

    ...memoryHandlers(runtime, host),

    ...snapshotHandlers(runtime),

    ...indexHandlers(runtime, host),

    ...insightHandlers(runtime),

    ...permissionHandlers(runtime, host, server.streams),

    'server.status': async () => server.status(),

    async 'server.stop'() {
      server.stop();
      return server.status();
    },

    'server.diagnose': async (request, caller) =>
      diagnose(request, host.home, runtime, teamOf(caller)),
  };
}
