import { missingKeys } from '../models/credentials.ts';
import type { Environment } from '../protocol/environment.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { EventDraft } from '../protocol/events.ts';
import type { ApprovalDraft, OpenApproval, TaskSpec } from '../protocol/task.ts';
import { questionOf } from '../protocol/task-record.ts';
import { shortId } from '../protocol/text.ts';
import { newId } from '../store/hashes.ts';
import { onlyMatch } from '../store/prefixes.ts';
import type { TeamStore } from '../store/store.ts';
import { untilCommitted } from '../store/task-log.ts';
import { withDescendantWaits } from './ancestry.ts';
import { auditOfTask } from './audit.ts';
import { keyOwnerOf, routesOf, secretsOf } from './keyring.ts';
import { type Runtime, ticketFor } from './runtime.ts';

export interface Answer {
  decision: 'approved' | 'rejected';
  by: string;
  note?: string;
  always?: boolean;
  /** The keys to go on with, for a task that waits for some. */
  env?: Environment;
}

const SHARED: ApprovalDraft['kind'][] = ['credentials', 'interrupted', 'outage'];

export function approvalRequired(approval: ApprovalDraft): EventDraft {
  return { type: 'human.approval.required', approval_id: newId(), ...approval };
}

/** Answers the approval with this id, or the one that the task with this id waits for. */
export async function resolveApproval(
  runtime: Runtime,
  team: TeamStore,
  id: string,
  { env = {}, ...answer }: Answer,
): Promise<OpenApproval> {
  const approval = await findApproval(team, id);
  const { task_id, approval_id, kind, patterns } = approval;
  const spec = await team.log.spec(task_id);
  const { root } = spec.workspace;
  const keys = secretsOf(spec, runtime.keyring.get(spec, spec) ?? env);
  const masker = runtime.workspaces.masker(root, keys);
  answer.note &&= masker.mask(answer.note);
  if (answer.always && (!patterns || answer.decision === 'rejected')) {
    throw new AgencyError('invalid', 'This can be answered only once, not for always.');
  }

  if (kind === 'credentials' && answer.decision === 'approved') {
    const missing = missingKeys(routesOf(spec), env);
    if (missing.length > 0) {
      throw new AgencyError(
        'config',
        `The task needs ${missing.join(' and ')}. Export it and try again.`,
      );
    }
    runtime.keyring.set(keyOwnerOf(spec), env);
  }

  await untilCommitted(async () => {
    const record = await team.records.get(task_id);
    if (record.approval?.approval_id !== approval_id) {
      throw new AgencyError('conflict', 'That has just been answered by someone else.');
    }
    const drafts: EventDraft[] = [{ type: 'human.approval.resolved', approval_id, ...answer }];
    const details = { approval_id, kind, ...questionOf(approval), ...answer };
    const entry = auditOfTask(record, 'approval.resolved', details, masker);
    const audit = [{ ...entry, user: answer.by, status: answer.decision }];
    await team.log.append({ to: record, drafts, audit });
    // Only the answer that won may grant anything.
    if (answer.always && patterns) await team.permissions.grant(root, patterns, answer.by);
    runtime.queue.enqueue(ticketFor(team, record));
  });
  if (answer.always) await approveGranted(runtime, team, root, answer.by);
  if (SHARED.includes(kind)) await answerSiblings(runtime, team, spec, kind, { ...answer, env });
  return approval;
}

/** The jobs of one step have the same keys and models, and were cut off by the same crash. */
async function answerSiblings(
  runtime: Runtime,
  team: TeamStore,
  { job, parent_id }: TaskSpec,
  kind: ApprovalDraft['kind'],
  answer: Answer,
) {
  const waiting = job ? await team.records.waiting() : [];
  const next = waiting.find(
    (each) => each.job && each.parent_id === parent_id && each.approval?.kind === kind,
  );
  if (next?.approval) await answerIfOpen(runtime, team, next.approval.approval_id, answer);
}

async function answerIfOpen(runtime: Runtime, team: TeamStore, id: string, answer: Answer) {
  await resolveApproval(runtime, team, id, answer).catch((error) => {
    if (!(error instanceof AgencyError)) throw error;
  });
}

/** Other tasks of the project may be waiting for just what has now been allowed. */
async function approveGranted(runtime: Runtime, team: TeamStore, root: string, by: string) {
  const granted = await team.permissions.patterns(root);
  for (const { approval_id, task_id, patterns } of await openApprovals(team)) {
    if (!patterns?.every((pattern) => granted.has(pattern))) continue;
    if ((await team.log.spec(task_id)).workspace.root !== root) continue;
    await answerIfOpen(runtime, team, approval_id, { decision: 'approved', by });
  }
}

export async function openApprovals(team: TeamStore): Promise<OpenApproval[]> {
  return (await team.records.waiting()).flatMap(({ approval }) => approval ?? []);
}

async function findApproval(team: TeamStore, id: string): Promise<OpenApproval> {
  const named = (await openApprovals(team)).filter(({ approval_id }) => approval_id.startsWith(id));
  const tasks = await withDescendantWaits(team, await team.records.matching(id));
  const [task] = tasks;
  if (named.length === 0 && task && tasks.length === 1 && !task.approval) {
    throw new AgencyError(
      'conflict',
      `Task ${shortId(task.task_id)} waits for nothing. Its status is ${task.status}.`,
    );
  }
  return onlyMatch(
    [...named, ...tasks.map(({ approval }) => approval)],
    'open approval or task',
    id,
  ) as OpenApproval;
}
