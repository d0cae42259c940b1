import TinyQueue from 'tinyqueue';
import type { Priority } from '../protocol/task.ts';

export interface Waiter {
  taskId: string;
  priority: Priority;
  /** When the task or its root was created, so that one which has slept keeps its place. */
  since?: number;
  /** Goes before all others. */
  urgent?: boolean;
}

interface Place<Item> {
  item: Item;
  rank: number;
  arrival: number;
}

/** A lower priority counts as having come this much later, so it waits but never starves. */
const HANDICAP_MS: Record<Priority, number> = { P0: 0, P1: 300_000, P2: 900_000 };

/** The lowest goes first. */
export function rankOf({ priority, since = Date.now(), urgent }: Omit<Waiter, 'taskId'>): number {
  return urgent ? Number.MIN_SAFE_INTEGER : since + HANDICAP_MS[priority];
}

function heapOf<Item>(places: Place<Item>[]): TinyQueue<Place<Item>> {
  return new TinyQueue(places, (a, b) => a.rank - b.rank || a.arrival - b.arrival);
}

/** Tasks by rank, and among equals by arrival. Each has one place. */
export class WaitingLine<Item extends Waiter = Waiter> {
  readonly #places = new Map<string, Place<Item>>();
  /** Also holds places that were given up, since a heap cannot find them. */
  #heap = heapOf<Item>([]);
  #arrivals = 0;

  get size(): number {
    return this.#places.size;
  }

  has(taskId: string): boolean {
    return this.#places.has(taskId);
  }

  /** A task that already waits keeps the better of the two places. */
  add(item: Item): void {
    const place = { item, rank: rankOf(item), arrival: this.#arrivals++ };
    if (place.rank >= (this.#places.get(item.taskId)?.rank ?? Infinity)) return;
    this.#places.set(item.taskId, place);
    this.#heap.push(place);
  }

  peek(): Item | undefined {
    for (let first = this.#heap.peek(); first; first = this.#heap.peek()) {
      if (this.#places.get(first.item.taskId) === first) return first.item;
      this.#heap.pop();
    }
    return undefined;
  }

  take(): Item | undefined {
    const first = this.peek();
    return first && this.remove(first.taskId);
  }

  remove(taskId: string): Item | undefined {
    const place = this.#places.get(taskId);
    this.#places.delete(taskId);
    if (this.#heap.length > 2 * this.size) this.#heap = heapOf([...this.#places.values()]);
    return place?.item;
  }
}
