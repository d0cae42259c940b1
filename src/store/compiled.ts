import type { Compilable, CompiledQuery } from 'kysely';
import type { Database } from './tables.ts';

/**
 * For queries on every step, where building one takes longer than running it. `build` is called once
 * for a database, with stand-ins that it must only pass on. So each call must have the same keys.
 */
export function compiledOnce<Values extends object, Row>(
  build: (db: Database, values: Values) => Compilable<Row>,
): (db: Database, values: Values) => CompiledQuery<Row> {
  const queries = new WeakMap<Database, CompiledQuery<Row>>();
  return (db, values) => {
    let query = queries.get(db);
    if (!query) {
      const standIns = Object.keys(values).map((key) => [key, Symbol(key)]);
      query = build(db, Object.fromEntries(standIns)).compile();
      queries.set(db, query);
    }
    const parameters = query.parameters.map((parameter) =>
      typeof parameter === 'symbol' ? values[parameter.description as keyof Values] : parameter,
    );
    return { ...query, parameters };
  };
}
