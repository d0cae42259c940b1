import type { AuditDraft } from '../protocol/audit.ts';
import type { EventDraft } from '../protocol/events.ts';
import type { TaskRecord } from '../protocol/task.ts';
import { clip } from '../protocol/text.ts';
import { sha256 } from '../store/hashes.ts';
import type { Masker } from '../workspace/masking/masker.ts';
import type { TaskState } from './task-state.ts';

const MAX_TEXT = 2000;
const MAX_ITEMS = 100;

/** The entries for the calls that `drafts` end. Refused and cancelled calls have one too. */
export function auditOfCalls(
  { record, calls }: TaskState,
  drafts: readonly EventDraft[],
  masker: () => Masker,
): AuditDraft[] {
  return drafts.flatMap((draft, index) => {
    if (draft.type !== 'tool.executed') return [];
    const open = calls.find(({ call }) => call.id === draft.call_id);
    return {
      ...auditOfTask(record, draft.type, open?.call.input, masker()),
      event_seq: record.last_seq + index + 1,
      trigger: `${record.entry_point} ${open?.purpose ?? 'model'}`,
      agent: open?.agent,
      tool: clip(draft.tool, 100),
      status: draft.status,
      result_hash: sha256(draft.output),
    };
  });
}

export function auditOfTask(
  { user, session_id, task_id, last_seq, step, role }: TaskRecord,
  action: string,
  details: unknown,
  masker: Masker,
): AuditDraft {
  // Masked before it is cut, since half a secret would not be known as one.
  const brief = (_: string, value: unknown) => {
    if (Array.isArray(value)) return value.slice(0, MAX_ITEMS);
    return typeof value === 'string' ? clip(masker.mask(value), MAX_TEXT) : value;
  };
  const context = { session_id, task_id, event_seq: last_seq + 1, step, role };
  return { action, user, arguments: JSON.stringify(details ?? {}, brief), ...context };
}
