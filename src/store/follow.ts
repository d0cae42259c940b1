import type { StreamItem } from '../protocol/events.ts';
import { isFinished, isLastEvent } from '../protocol/task-record.ts';
import type { TeamStore } from './store.ts';

/** Too short to see, and long enough to send a burst of events or words in one write. */
const GATHER_MS = 25;
const PAGE = 100;
const MAX_PENDING_ITEMS = 100;
const MAX_PENDING_TEXT = 256 * 1024;

/**
 * Yields, in batches, a task's events after `after`, once and in order, with live text in between.
 * It ends with the task, or with `signal`. A reader that falls behind costs no more memory:
 * it misses live text, and gets its events from the log.
 */
export async function* follow(
  { log, records }: TeamStore,
  taskId: string,
  after: number,
  signal: AbortSignal,
): AsyncGenerator<StreamItem[]> {
  let cursor = after;
  let pending: StreamItem[] = [];
  let behind = true;
  let wake = () => {};
  let gathering: NodeJS.Timeout | undefined;

  const unsubscribe = log.subscribe(taskId, (item) => {
    if (!enqueue(pending, item)) {
      pending = [];
      behind = true;
    }
    if (isLastEvent(item)) wake();
    else gathering ??= setTimeout(() => wake(), GATHER_MS);
  });
  const leave = () => {
    unsubscribe();
    wake();
  };
  signal.addEventListener('abort', leave);

  try {
    // Asked after subscribing, so that the end is either seen here or broadcast.
    let ended = isFinished((await records.get(taskId)).status);
    while (!signal.aborted) {
      let items: StreamItem[];
      if (behind) {
        behind = false;
        items = await log.read(taskId, cursor, PAGE);
        behind ||= items.length === PAGE;
      } else if (pending.length > 0) {
        items = pending;
        pending = [];
      } else if (ended) {
        return;
      } else {
        clearTimeout(gathering);
        gathering = undefined;
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
        continue;
      }

      ended ||= items.some(isLastEvent);
      // Text that came before an event already sent is part of that event.
      const stale = items.findLastIndex((item) => 'seq' in item && item.seq <= cursor);
      const fresh = items.slice(stale + 1);
      for (const item of fresh) if ('seq' in item) cursor = item.seq;
      if (fresh.length > 0) yield fresh;
    }
  } finally {
    clearTimeout(gathering);
    signal.removeEventListener('abort', leave);
    unsubscribe();
  }
}

/** Returns whether there was room. */
function enqueue(pending: StreamItem[], item: StreamItem): boolean {
  const last = pending.at(-1);
  if (item.type !== 'message.delta' || last?.type !== 'message.delta') {
    return pending.push(item) <= MAX_PENDING_ITEMS;
  }
  pending[pending.length - 1] = { ...item, text: last.text + item.text };
  return last.text.length < MAX_PENDING_TEXT;
}
