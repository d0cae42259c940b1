import { finalWords } from '../agents/conversation.ts';
import { isOwnChange, pathsOf } from '../protocol/changes.ts';
import type { EventDraft } from '../protocol/events.ts';
import type { TaskSpec } from '../protocol/task.ts';
import { isLastEvent } from '../protocol/task-record.ts';
import { clip, headline } from '../protocol/text.ts';
import type { SessionAppend } from '../store/sessions.ts';
import { wholeProject } from '../workspace/project.ts';
import type { LastDraft } from './actions.ts';
import type { TaskState } from './task-state.ts';

const MAX_FILES = 200;

/** Each task without a parent is one turn of its session. */
export function startOfTurn(
  spec: TaskSpec,
  ids: { task_id: string; trace_id: string },
  time: string,
): SessionAppend | undefined {
  if (spec.parent_id) return undefined;
  const { user, role, entry_point, subject_id, retry_of, workspace, goal, note } = spec;
  const place = placeOf(spec);
  const attached = retry_of ? undefined : (spec.issue ?? spec.attachment);
  return {
    ...place,
    entry: {
      type: 'turn.started',
      ...{ ...ids, user, role, entry_point, subject_id, retry_of, time },
      ...{ project: place.project, directory: workspace.directory },
      text: retry_of ? (note ?? '') : goal,
      attachment: attached && clip(attached.digest, 600),
    },
  };
}

export function endOfTurn(state: TaskState, drafts: EventDraft[]): SessionAppend | undefined {
  const { spec, record, ledger, ending } = state;
  const last = drafts.find(isLastEvent) as LastDraft | undefined;
  if (!last || spec.parent_id) return undefined;
  const changes = [...ledger.changed.values()].filter(isOwnChange);
  const verdict =
    last.type === 'task.succeeded' ? changes[0] && last.verification?.detail : last.summary;
  return {
    ...placeOf(spec),
    entry: {
      type: 'turn.ended',
      task_id: record.task_id,
      status: ending?.status ?? 'succeeded',
      reply: replyOf(state) || (ending ? '' : last.summary),
      verdict: verdict && headline(verdict, 300),
      files: pathsOf(changes).slice(0, MAX_FILES),
      in_worktree: spec.workspace.worktree && true,
    },
  };
}

/** The words at each step, uncut. After more rounds, the last may say nothing of the work. */
export function replyOf({ results, rounds, report, cache, conversations }: TaskState): string {
  if (report && [...rounds.values()].some((count) => count > 1)) return report;
  if (cache?.hit) return [...conversations.values()].map(finalWords).join('');
  const spoken = [...results.values()].filter(({ agent, outcome }) => agent || outcome === 'done');
  return spoken.flatMap(({ summary }) => summary.trim() || []).join('\n\n');
}

function placeOf({ session_id, user, workspace }: TaskSpec) {
  return { session_id, user, project: wholeProject(workspace.root) };
}
