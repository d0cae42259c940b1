import { isAbsolute } from 'node:path';
import { actionOf, inverted } from '../../protocol/changes.ts';
import { AgencyError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/methods.ts';
import type { ChangePlan } from '../../protocol/reports.ts';
import type { TaskRecord, TaskSpec } from '../../protocol/task.ts';
import { isFinished } from '../../protocol/task-record.ts';
import { shortId } from '../../protocol/text.ts';
import type { FileChange } from '../../protocol/tools.ts';
import { newId, sha256 } from '../../store/hashes.ts';
import type { TeamStore } from '../../store/store.ts';
import type { Caller } from '../../store/tokens.ts';
import { renderPatch } from '../../workspace/changes/patch.ts';
import { planReplay } from '../../workspace/changes/replay.ts';
import { isFolder } from '../../workspace/paths.ts';
import { changesOf } from '../history.ts';
import { awaitEnd, submit } from '../lifecycle.ts';
import type { Runtime } from '../runtime.ts';
import { choose } from './choice.ts';
import { standingOf } from './lineage.ts';
import { reasonToKeep, withChangesByHand } from './worktrees.ts';

type Kind = 'undo' | 'merge';
type Request = Input<'task.undo'>;

/** It may have to wait for another task's tests to let go of the project. */
const APPLY_WAIT_MS = 3_600_000;

/** Previews an undo or a merge, and carries it out if the request confirms that very preview. */
export async function replayTask(
  runtime: Runtime,
  caller: Caller,
  kind: Kind,
  request: Request,
): Promise<ChangePlan> {
  const team = runtime.store.team(caller.teamId);
  const subject = await team.records.get(request.task_id);
  const spec = await team.log.spec(subject.task_id);
  const { root, worktree } = spec.workspace;
  demandReady(kind, subject, root, await successorOf(team, subject));

  const recorded = await changesOf(team, subject.task_id);
  const { stands, brought } = await standingOf(team, subject);
  const hand = await withChangesByHand(
    runtime,
    team,
    kind === 'merge' ? worktree : undefined,
    recorded,
  );
  // A worktree task has changed the project only by its merges, and by what it did outside.
  const done = worktree
    ? [...recorded.filter(({ path }) => isAbsolute(path)), ...brought]
    : recorded;
  const source =
    kind === 'undo'
      ? done.filter(({ path }) => stands(path))
      : hand.chain.filter(({ path }) => !stands(path) || hand.paths.has(path));
  const { chosen, left } = choose(source, root, request);
  const wanted = kind === 'undo' ? inverted(chosen) : chosen.map(withoutDoubt);
  const { changes, conflicts } = await planReplay(team.blobs, root, wanted);

  const saved = left.some(({ path }) => hand.paths.has(path)) ? recorded : hand.chain;
  const clears = worktree && isFolder(worktree.folder) ? worktree : undefined;
  const ended = Date.parse(subject.updated_at);
  const whyKeep = () => clears && reasonToKeep(runtime, team, clears, saved, ended);
  const kept = await whyKeep();
  const plan: ChangePlan = {
    plan_id: sha256(JSON.stringify([changes, kept])).slice(0, 16),
    root,
    files: changes.map((change) => {
      return {
        path: change.path,
        action: actionOf(change),
        doubt: change.doubt,
        merged: change.merged,
      };
    }),
    left,
    conflicts,
    patch: await renderPatch(team.blobs, root, changes),
    worktree: clears && { folder: clears.folder, kept },
    applied: false,
  };
  if (request.confirm === undefined || conflicts.length > 0) return plan;
  if (request.confirm !== plan.plan_id) {
    throw new AgencyError('conflict', 'The files have changed since the preview. Look again.');
  }

  const since = kind === 'undo' ? Date.parse(subject.created_at) : 0;
  const apply = { changes: changes.map(withoutDoubt), since };
  const task_id =
    changes[0] && (await carryOut(runtime, caller, kind, subject, { ...spec, apply }));
  if (clears && !(await whyKeep())) {
    await runtime.workspaces.removeWorktree(team, clears);
  }
  return { ...plan, applied: true, task_id };
}

async function successorOf(team: TeamStore, { task_id }: TaskRecord): Promise<string | undefined> {
  const retry = await team.records.retryOf(task_id);
  return retry && (await team.log.spec(retry.task_id)).carries_on
    ? shortId(retry.task_id)
    : undefined;
}

function demandReady(
  kind: Kind,
  { task_id, status, worktree, parent_id, job }: TaskRecord,
  root: string,
  successor: string | undefined,
) {
  const id = shortId(task_id);
  const faults = [
    !isFinished(status) && `Task ${id} is ${status}. Wait for it, or: agency cancel ${id}`,
    successor && `Task ${successor} has carried on from ${id}, and holds its changes. Name that.`,
    !isFolder(root) && `The project's folder is gone: ${root}`,
    kind === 'merge' && !worktree && `Task ${id} had no worktree. It changed the project itself.`,
    (worktree || job) &&
      parent_id &&
      `Task ${id} is part of another. Name ${shortId(parent_id)} instead.`,
  ];
  const fault = faults.find(Boolean);
  if (fault) throw new AgencyError('conflict', fault);
}

function withoutDoubt({ path, before, after }: FileChange): FileChange {
  return { path, before, after };
}

async function carryOut(
  runtime: Runtime,
  { teamId, user, role }: Caller,
  kind: Kind,
  subject: TaskRecord,
  { workspace: { root, sandbox }, apply, budgets, job_buffer_ms }: TaskSpec,
): Promise<string> {
  const team = runtime.store.team(teamId);
  const taskId = newId();
  const goal = `${kind === 'undo' ? 'Undo' : 'Merge'} ${shortId(subject.task_id)}: ${subject.title}`;
  const spec: TaskSpec = {
    ...{ session_id: subject.session_id, root_id: taskId, subject_id: subject.task_id, depth: 0 },
    ...{ user, role, entry_point: kind, intent: 'change', priority: 'P0', goal, apply },
    workspace: { root, directory: root, toolchain: {}, sandbox },
    pipeline: { id: kind, summary: goal, role, steps: {} },
    ...{ layout: '', checks: [], policy: [], agents: {}, asked: {}, job_buffer_ms },
    // It may wait long for another task's tests, and must not be cut off by its subject's budget.
    budgets: { ...budgets, task: { ...budgets.task, minutes: APPLY_WAIT_MS / 60_000 } },
  };
  await submit(runtime, team, { taskId, spec, env: {} });

  const { status, summary, has_changes } = await awaitEnd(team, taskId, APPLY_WAIT_MS);
  if (status === 'succeeded') return taskId;
  const remedy = has_changes ? ` To take back its part: agency undo ${shortId(taskId)}` : '';
  throw new AgencyError(
    'conflict',
    `${summary ?? `Task ${shortId(taskId)} is ${status}.`}${remedy}`,
  );
}
