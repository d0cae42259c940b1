import type { Environment } from '../protocol/environment.ts';
import type { ApprovalDraft, TaskRecord } from '../protocol/task.ts';
import { isFinished } from '../protocol/task-record.ts';
import { shortId } from '../protocol/text.ts';
import type { TeamStore } from '../store/store.ts';
import { resolveApproval } from './approvals.ts';
import { keyOwnerOf, lackingIn } from './keyring.ts';
import type { Runtime } from './runtime.ts';

export function keysQuestion(taskId: string, variables: readonly string[]): ApprovalDraft {
  const names = variables.join(' and ');
  const cause = `The server restarted, and it never stores keys, so this task's ${names} is missing.`;
  const remedy = `Run \`agency watch ${shortId(taskId)}\` where it is the same, or approve to use yours.`;
  return { kind: 'credentials', title: `Go on with your ${names}?`, reason: `${cause} ${remedy}` };
}

/** Takes the keys only if they are the task's own, and then lets a task that lacked them go on. */
export async function offerKeys(
  runtime: Runtime,
  team: TeamStore,
  task: TaskRecord,
  env: Environment,
  by: string,
): Promise<void> {
  const owner = keyOwnerOf(task);
  const spec = await team.log.spec(owner);
  if (isFinished(task.status) || lackingIn(env, spec).length > 0) return;
  if (!runtime.keyring.get(task, spec)) runtime.keyring.set(owner, env);

  const lacksKeys = (each: TaskRecord) =>
    keyOwnerOf(each) === owner && each.approval?.kind === 'credentials';
  const { approval } = (await team.records.waiting()).find(lacksKeys) ?? {};
  if (!approval) return;
  await resolveApproval(runtime, team, approval.approval_id, { decision: 'approved', by, env });
}
