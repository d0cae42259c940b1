import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 15;
/** Bounds the work of one statement, and the number of distinct statements to prepare. */
const BATCH = { rows: 64, bytes: 8 * 1024 * 1024 };

let sliceEnd = 0;

export function sliceIsOver(): boolean {
  return performance.now() > sliceEnd;
}

/** Awaiting SQLite does not free the event loop, so long work must call this as it goes. */
export async function shareEventLoop(): Promise<void> {
  if (!sliceIsOver()) return;
  await setImmediate();
  sliceEnd = performance.now() + SLICE_MS;
}

export function batches<Row>(rows: Iterable<Row>, bytesOf = (_: Row) => 0): Row[][] {
  const all: Row[][] = [];
  let bytes = 0;
  for (const row of rows) {
    const last = all.at(-1);
    bytes += bytesOf(row);
    if (last && last.length < BATCH.rows && bytes <= BATCH.bytes) last.push(row);
    else {
      all.push([row]);
      bytes = bytesOf(row);
    }
  }
  return all;
}
