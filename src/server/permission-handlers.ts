import type { Handlers } from '../gateway/rpc.ts';
import type { Streams } from '../gateway/streams.ts';
import { openApprovals, resolveApproval } from '../orchestration/approvals.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { Caller } from '../store/tokens.ts';
import { LOCAL_TOKEN } from './address.ts';
import type { Host } from './intake.ts';
import { checkPolicy } from './policy-check.ts';
import { placeOf } from './project.ts';
import { setTrust, trustOf } from './trust.ts';

/** The methods that say who and what is allowed, and the record of that. */
export function permissionHandlers(runtime: Runtime, host: Host, streams: Streams) {
  const teamOf = (caller: Caller) => runtime.store.team(caller.teamId);
  const rootOf = (directory: string) => placeOf(directory, host.home).root;

  return {
    'approval.list': (_, caller) => openApprovals(teamOf(caller)),

    'approval.resolve': ({ id, ...answer }, caller) =>
      resolveApproval(runtime, teamOf(caller), id, { ...answer, by: caller.user }),

    'grant.list': (_, caller) => teamOf(caller).permissions.grants(),

    'grant.revoke': ({ grant_id }, caller) =>
      teamOf(caller).permissions.revoke(grant_id, caller.user),

    'trust.get': ({ directory }, caller) => trustOf(teamOf(caller), rootOf(directory)),

    'trust.set': ({ directory, settings }, caller) =>
      setTrust(teamOf(caller), rootOf(directory), settings, caller.user),

    'policy.check': (request, caller) => checkPolicy(runtime, teamOf(caller), host, request),

    async 'audit.list'({ task_id, ...page }, caller) {
      const { audit, records } = teamOf(caller);
      return audit.page({ ...page, taskId: task_id && (await records.get(task_id)).task_id });
    },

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
      await tokens.revoke(token, caller.user);
      streams.revoke(token.token_id);
      return token;
    },
  } satisfies Partial<Handlers>;
}
