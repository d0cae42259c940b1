import type { TaskRecord } from '../protocol/task.ts';
import { compiledOnce } from './compiled.ts';
import type { Tables } from './tables.ts';

/** The columns of a task that change with its log. */
export function project(record: TaskRecord) {
  return {
    status: record.status,
    last_seq: record.last_seq,
    record: JSON.stringify(record),
  };
}

export const addEvent = compiledOnce((db, row: Tables['events']) =>
  db.insertInto('events').values(row),
);

type Move = ReturnType<typeof project> & { team_id: string; id: string; from_seq: number };

/** Finds no row if the log has moved on from `from_seq`. */
export const moveTask = compiledOnce((db, { team_id, id, from_seq, ...columns }: Move) =>
  db
    .updateTable('tasks')
    .set(columns)
    .where('team_id', '=', team_id)
    .where('id', '=', id)
    .where('last_seq', '=', from_seq)
    .returning('claim'),
);
