import type { StreamItem } from '../protocol/events.ts';

export type Listener = (item: StreamItem, teamId: string) => void;

export const EVERY_TASK = '*';

/** Tells listeners in this process what a task just did. Only the log is a record of it. */
export class Broadcast {
  readonly #listeners = new Map<string, Set<Listener>>();

  publish(item: StreamItem, teamId: string): void {
    for (const topic of [item.task_id, EVERY_TASK]) {
      for (const listener of this.#listeners.get(topic) ?? []) listener(item, teamId);
    }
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
