import { appendFileSync } from 'node:fs';
import { Kysely, SqliteAdapter, SqliteDialect, type SqliteStatement } from 'kysely';
import type { Database } from './tables.ts';

/** What `node:sqlite` and libsql have in common. */
interface Connection {
  exec(sql: string): unknown;
  close(): unknown;
  prepare(sql: string): {
    all(...parameters: unknown[]): unknown[];
    run(...parameters: unknown[]): { changes: number | bigint; lastInsertRowid: number | bigint };
  };
}

async function connect(file: string): Promise<Connection> {
  const builtIn = process.getBuiltinModule('node:sqlite');
  if (builtIn) return new builtIn.DatabaseSync(file) as Connection;
  const { default: Libsql } = await import('libsql');
  return new Libsql(file);
}

/** SQLite can roll back a schema change, but Kysely must be told: a crash then leaves no half. */
class TransactionalAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

class Dialect extends SqliteDialect {
  override createAdapter(): SqliteAdapter {
    return new TransactionalAdapter();
  }
}

export async function openSqlite(file: string): Promise<Database> {
  // SQLite would make the file readable by all. Its journal takes the same mode.
  appendFileSync(file, '', { mode: 0o600 });
  const connection = await connect(file);
  // A commit survives a crash of the process at once, and a power cut from the next checkpoint on.
  connection.exec('pragma journal_mode = wal; pragma synchronous = normal');
  connection.exec('pragma busy_timeout = 5000; pragma journal_size_limit = 4194304');

  // Besides being faster, this is a must: libsql never frees a statement.
  const statements = new Map<string, SqliteStatement>();
  const prepare = (sql: string): SqliteStatement => {
    const statement = statements.get(sql) ?? adapt(connection, sql);
    statements.set(sql, statement);
    return statement;
  };
  return new Kysely({
    dialect: new Dialect({ database: { prepare, close: () => connection.close() } }),
  });
}

function adapt(connection: Connection, sql: string): SqliteStatement {
  const statement = connection.prepare(sql);
  // libsql takes a lone `null` or buffer for named parameters, and `node:sqlite` takes no array.
  const spread = (parameters: readonly unknown[]) =>
    'pluckMode' in statement ? [parameters] : parameters;
  return {
    reader: /^\s*(select|with|pragma)\b| returning /i.test(sql),
    all: (parameters) => statement.all(...spread(parameters)),
    run: (parameters) => statement.run(...spread(parameters)),
    iterate: (parameters) => statement.all(...spread(parameters)).values(),
  };
}

/**
 * Takes a lock that the kernel gives up when this process dies, however it dies.
 * Returns how to release it, or nothing if another process holds it.
 */
export async function tryLock(file: string): Promise<(() => void) | undefined> {
  const connection = await connect(file);
  try {
    // Unlike an exclusive lock, a reserved one has a winner even when many ask at the same moment.
    connection.exec('pragma journal_mode = memory; begin immediate');
  } catch (error) {
    connection.close();
    if (/locked|busy/i.test(String(error))) return undefined;
    throw error;
  }
  return () => {
    connection.exec('rollback');
    connection.close();
  };
}
