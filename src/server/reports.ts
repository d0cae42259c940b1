import { isAbsolute } from 'node:path';
import { changesIn, historyOf } from '../orchestration/history.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { formatHead } from '../protocol/audit-chain.ts';
import { actionOf, isKept, isOwnChange, netChanges, pathsOf } from '../protocol/changes.ts';
import type { TaskEvent } from '../protocol/events.ts';
import type { Output } from '../protocol/methods.ts';
import type { Receipt, TaskFiles } from '../protocol/reports.ts';
import { addUsage } from '../protocol/spend.ts';
import type { TaskRecord } from '../protocol/task.ts';
import type { FileVersion } from '../protocol/tools.ts';
import type { TeamStore } from '../store/store.ts';
import { hunksOfChange, renderPatch } from '../workspace/changes/patch.ts';
import type { Masker } from '../workspace/masking/masker.ts';

/** What a task and its descendants did, and their own changes to each file. */
async function workOf(team: TeamStore, { task_id }: TaskRecord) {
  const events = await historyOf(team, task_id);
  const { root } = (await team.log.spec(task_id)).workspace;
  const all = await changesIn(team, events);
  return { events, root, all, changes: netChanges(all.filter(isOwnChange)) };
}

/** `masker` is for callers who could not otherwise reach the secrets in the files. */
export async function diffOf(
  team: TeamStore,
  task: TaskRecord,
  masker?: (root: string) => Masker,
): Promise<Output<'task.diff'>> {
  const { all, root, changes } = await workOf(team, task);
  const patch = await renderPatch(team.blobs, root, changes);
  return {
    files: pathsOf(changes),
    patch: masker?.(root).mask(patch) ?? patch,
    left_out: pathsOf(netChanges(all.filter((change) => !isOwnChange(change)))),
  };
}

export async function filesOf(team: TeamStore, task: TaskRecord): Promise<TaskFiles> {
  const { root, all, changes: own } = await workOf(team, task);
  const inside = own.filter(({ path }) => !isAbsolute(path));
  const contentOf = async (version: FileVersion | null) =>
    version && {
      mode: version.mode,
      base64: (await team.blobs.get(version.hash)).toString('base64'),
    };

  const changes: TaskFiles['changes'] = [];
  for (const { path, doubt, before, after } of inside.filter(isKept)) {
    changes.push({ path, doubt, before: await contentOf(before), after: await contentOf(after) });
  }
  const versions = new Map<string, string[]>();
  for (const { path, after } of all.filter(isOwnChange)) {
    if (after) versions.set(path, [...(versions.get(path) ?? []), after.hash]);
  }
  return {
    root,
    changes,
    versions: Object.fromEntries(versions),
    too_large: pathsOf(inside.filter((change) => !isKept(change))),
  };
}

export async function receiptOf(
  { workspaces }: Runtime,
  team: TeamStore,
  task: TaskRecord,
): Promise<Receipt> {
  const { events, root, changes } = await workOf(team, task);
  const files = new Map<string, Receipt['files'][number]>();
  for (const change of changes) {
    const { path } = change;
    const file = files.get(path) ?? { path, action: actionOf(change), added: 0, removed: 0 };
    for (const { lines } of (await hunksOfChange(team.blobs, change)) ?? []) {
      file.added += lines.filter((line) => line.startsWith('+')).length;
      file.removed += lines.filter((line) => line.startsWith('-')).length;
    }
    files.set(path, file);
  }

  const [last] = await team.audit.page({ taskId: task.task_id, limit: 1 });
  const checked = events.findLast(
    (event) => event.task_id === task.task_id && 'verification' in event,
  );
  const receipt = {
    task,
    checks: (checked && 'verification' in checked && checked.verification?.checks) || [],
    files: [...files.values()],
    review: reviewsIn(events),
    approvals: approvalsIn(events),
    models: modelsIn(events),
  };
  // A receipt is made to be published.
  const masker = workspaces.masker(root);
  const masked = JSON.stringify(receipt, (_, value) =>
    typeof value === 'string' ? masker.mask(value) : value,
  );
  return { ...JSON.parse(masked), audit: last && formatHead(last) };
}

/** The last of each reviewer. Those who worked side by side are named by their jobs. */
function reviewsIn(events: readonly TaskEvent[]): string | undefined {
  const labels = new Map<string, string>();
  const reviews = new Map<string, string>();
  for (const event of events) {
    if (event.type === 'child.started' && event.job)
      labels.set(event.child_id, `${event.job.id}: `);
    if (event.type !== 'step.finished' || event.format !== 'review') continue;
    const label = labels.get(event.task_id) ?? '';
    reviews.set(`${event.step} ${label}`, label + event.summary);
  }
  return [...reviews.values()].join('\n') || undefined;
}

function approvalsIn(events: readonly TaskEvent[]): Receipt['approvals'] {
  const asked = new Map<string, { title: string; reason: string }>();
  return events.flatMap((event) => {
    if (event.type === 'human.approval.required') asked.set(event.approval_id, event);
    if (event.type !== 'human.approval.resolved') return [];
    const { time, by, decision, always, approval_id } = event;
    const { title = '', reason = '' } = asked.get(approval_id) ?? {};
    return { time, by, decision, always, title, reason };
  });
}

function modelsIn(events: readonly TaskEvent[]): Receipt['models'] {
  const models = new Map<string, Receipt['models'][number]>();
  for (const event of events) {
    if (event.type !== 'model.called') continue;
    const { model } = event;
    const known = models.get(model);
    const usage = known ? addUsage(known.usage, event.usage) : event.usage;
    models.set(model, { model, calls: (known?.calls ?? 0) + 1, usage });
  }
  return [...models.values()];
}
