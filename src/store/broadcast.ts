import type { StreamItem } from '../protocol/events.ts';

type Listener = (item: StreamItem) => void;

/** Tells listeners in this process what a task just did. Only the log is a record of it. */
export class Broadcast {
  readonly #listeners = new Map<string, Set<Listener>>();

  publish(item: StreamItem): void {
    for (const listener of this.#listeners.get(item.task_id) ?? []) listener(item);
  }

  /** Returns how to stop listening. */
  subscribe(taskId: string, listener: Listener): () => void {
    const listeners = this.#listeners.get(taskId) ?? new Set();
    this.#listeners.set(taskId, listeners.add(listener));
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#listeners.delete(taskId);
    };
  }
}
