import { setImmediate } from 'node:timers/promises';
import type { Database } from './tables.ts';

interface Write {
  run(transaction: Database): Promise<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * The event loop gets a turn after this many writes. That is much sooner than after a slice, because
 * Node accepts only one new connection in each turn.
 */
const GROUP_SIZE = 32;

const pending = new WeakMap<Database, Write[]>();
let writtenSinceTurn = 0;

/**
 * Runs a write as if in a transaction of its own. Writes that are ready together share one, so `run`
 * is repeated if another of them fails, and must have no effect outside the database.
 */
export function commitSoon<Result>(
  db: Database,
  run: (transaction: Database) => Promise<Result>,
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const write: Write = { run, resolve, reject };
    const writes = pending.get(db);
    if (writes) writes.push(write);
    else void drain(db, [write]);
  });
}

async function drain(db: Database, writes: Write[]): Promise<void> {
  pending.set(db, writes);
  while (writes.length > 0) {
    const group = writes.splice(0, GROUP_SIZE);
    await commit(db, group);
    writtenSinceTurn += group.length;
    if (writtenSinceTurn >= GROUP_SIZE) {
      writtenSinceTurn = 0;
      await setImmediate();
    }
  }
  pending.delete(db);
}

async function commit(db: Database, group: Write[]): Promise<void> {
  try {
    const results: unknown[] = [];
    await db.transaction().execute(async (transaction) => {
      for (const { run } of group) results.push(await run(transaction));
    });
    for (const [index, { resolve }] of group.entries()) resolve(results[index]);
  } catch (error) {
    if (group.length === 1) return group[0]?.reject(error);
    for (const write of group) await commit(db, [write]);
  }
}
