import type { SessionEntry, Turn } from '../../protocol/sessions.ts';

export function turnsOf(entries: readonly SessionEntry[]): Turn[] {
  const turns = new Map<string, Turn>();
  for (const entry of entries) {
    if (entry.type === 'turn.started') {
      const { type: _, ...start } = entry;
      const about = turns.get(start.retry_of ?? start.subject_id ?? '');
      turns.set(start.task_id, { number: turns.size + 1, ...start, about: about?.number });
      if (about && start.retry_of) about.superseded ??= 'retried';
    } else if (entry.type === 'turn.ended') {
      const { type: _, task_id, ...end } = entry;
      const turn = turns.get(task_id);
      if (turn) turn.end = end;
      if (turn?.entry_point === 'undo' && end.status === 'succeeded') takeBack(turn, turns);
    } else {
      const last = [...turns.values()].at(-1);
      if (last) last.forgotten = [...(last.forgotten ?? []), entry.text];
    }
  }
  return [...turns.values()];
}

/** To undo an undo brings back what that took away, and so on down the chain. */
function takeBack(undo: Turn, turns: ReadonlyMap<string, Turn>): void {
  let undone = true;
  let turn = turns.get(undo.subject_id ?? '');
  for (; turn; undone = !undone) {
    turn.superseded = undone ? 'undone' : undefined;
    turn = turn.entry_point === 'undo' ? turns.get(turn.subject_id ?? '') : undefined;
  }
}
