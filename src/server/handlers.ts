import type { Handlers } from '../gateway/rpc.ts';
import type { Streams } from '../gateway/streams.ts';
import { withDescendantWaits } from '../orchestration/ancestry.ts';
import { openApprovals, resolveApproval } from '../orchestration/approvals.ts';
import { requestCancel, submit } from '../orchestration/lifecycle.ts';
import { offerKeys } from '../orchestration/lost-keys.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { EventOf } from '../protocol/events.ts';
import type { Output } from '../protocol/methods.ts';
import { covers } from '../protocol/roles.ts';
import type { TaskRecord } from '../protocol/task.ts';
import { isFinished } from '../protocol/task-record.ts';
import { follow } from '../store/follow.ts';
import type { Caller } from '../store/tokens.ts';
import { LOCAL_TOKEN } from './address.ts';
import { diagnose } from './diagnosis.ts';
import { type Host, planTask } from './intake.ts';

const CANCEL_WAIT_MS = 30_000;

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

  return {
    'task.create': async (request, caller) =>
      submit(runtime, teamOf(caller), await planTask(request, caller, runtime, host)),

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
      const { netChanges, renderPatch } = await import('../workspace/patch.ts');
      const { log, records, blobs } = teamOf(caller);
      const events = await log.read((await records.get(task_id)).task_id);
      const { root } = (events[0] as EventOf<'task.created'>).workspace;
      const changes = netChanges(
        events.flatMap((event) => (event.type === 'tool.executed' && event.changes) || []),
      );
      return {
        files: [...new Set(changes.map(({ path }) => path))],
        patch: await renderPatch(blobs, root, changes),
      };
    },

    async 'task.cancel'(params, caller) {
      const team = teamOf(caller);
      const { task_id, last_seq } = await taskToDirect(params.task_id, caller);
      await requestCancel(runtime, team, task_id, `Cancelled by ${caller.user}.`);
      for await (const _ of follow(team, task_id, last_seq, AbortSignal.timeout(CANCEL_WAIT_MS)));
      return getTask(task_id, caller);
    },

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

    'approval.list': (_, caller) => openApprovals(teamOf(caller)),

    'approval.resolve': ({ id, ...answer }, caller) =>
      resolveApproval(runtime, teamOf(caller), id, { ...answer, by: caller.user }),

    'token.create': ({ name, role }, caller) =>
      teamOf(caller).tokens.create(caller.user, name, role),

    'token.list': (_, caller) => teamOf(caller).tokens.list(),

    async 'token.revoke'({ token_id }, caller) {
      const { tokens } = teamOf(caller);
      const token = await tokens.get(token_id);
      if (token.name === LOCAL_TOKEN) {
        throw new AgencyError(
          'conflict',
          'The terminal uses this token. `agency server stop` ends it.',
        );
      }
      await tokens.revoke(token.token_id);
      server.streams.revoke(token.token_id);
      return token;
    },

    'server.status': async () => server.status(),

    async 'server.stop'() {
      server.stop();
      return server.status();
    },

    'server.diagnose': async (request) =>
      diagnose(request, host.home, await runtime.workspaces.sandbox()),
  };
}
