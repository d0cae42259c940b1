import type { TaskEvent } from '../protocol/events.ts';
import { shareEventLoop } from '../store/slices.ts';
import type { TeamStore } from '../store/store.ts';

const PAGE = 200;

/** A log of any length, in pages, between which running tasks get their turn. */
export async function* pagesOf({ log }: TeamStore, taskId: string): AsyncGenerator<TaskEvent[]> {
  for (let after = 0; ; after += PAGE) {
    await shareEventLoop();
    const page = await log.read(taskId, after, PAGE);
    yield page;
    if (page.length < PAGE) return;
  }
}
