import type { ExpressionBuilder, StringReference } from 'kysely';
import { AgencyError } from '../protocol/errors.ts';
import type { Tables } from './tables.ts';

/** Ids are hexadecimal, so a prefix is a range, and an index can serve it. */
export function startsWith<Table extends keyof Tables>(
  column: StringReference<Tables, Table>,
  prefix: string,
) {
  return (where: ExpressionBuilder<Tables, Table>) =>
    where.between(column, where.val(prefix as never), where.val(`${prefix}g` as never));
}

export function onlyMatch<Row>(rows: readonly Row[], noun: string, prefix: string): Row {
  const [row, another] = rows;
  if (!row) throw new AgencyError('not_found', `No ${noun} has the id ${prefix}.`);
  if (another) {
    throw new AgencyError(
      'invalid',
      `More than one ${noun} starts with ${prefix}. Give more of it.`,
    );
  }
  return row;
}
