import { setMaxListeners } from 'node:events';
import type { Priority } from '../protocol/task.ts';

/** "Advance this task." The log says how, so a job that is lost or doubled does no harm. */
export interface Job {
  teamId: string;
  taskId: string;
  priority: Priority;
  /** Starts even when the workers are all busy. For short work, such as a cancel. */
  urgent?: boolean;
}

export type Worker = (job: Job, stopping: AbortSignal) => Promise<void>;

export interface Queue {
  /** A task is worked on by one worker at a time. A job that comes meanwhile runs afterwards. */
  enqueue(job: Job, delayMs?: number): void;
  readonly running: number;
  /** Signals the workers to stop, and waits for them. */
  stop(): Promise<void>;
}

/** A lower priority counts as having come this much later, so it waits but never starves. */
const HANDICAP_MS: Record<Priority, number> = { P0: 0, P1: 300_000, P2: 900_000 };
const RETRY_MS = 5000;

/** The queue of a single server. It is rebuilt from the log at each start. */
export class EmbeddedQueue implements Queue {
  readonly #waiting = new Map<string, { job: Job; rank: number }>();
  readonly #delayed = new Map<string, NodeJS.Timeout>();
  readonly #running = new Map<string, Promise<void>>();
  readonly #stopping = new AbortController();

  constructor(
    private readonly worker: Worker,
    private readonly concurrency: number,
    private readonly report: (error: unknown) => void,
  ) {
    // Every worker listens, which Node would take for a leak.
    setMaxListeners(0, this.#stopping.signal);
  }

  get running(): number {
    return this.#running.size;
  }

  enqueue(job: Job, delayMs = 0): void {
    const { taskId } = job;
    if (this.#stopping.signal.aborted) return;
    clearTimeout(this.#delayed.get(taskId));
    this.#delayed.delete(taskId);
    if (delayMs > 0) {
      this.#delayed.set(
        taskId,
        setTimeout(() => this.enqueue(job), delayMs),
      );
      return;
    }
    const rank = job.urgent ? -Infinity : performance.now() + HANDICAP_MS[job.priority];
    if (rank < (this.#waiting.get(taskId)?.rank ?? Infinity))
      this.#waiting.set(taskId, { job, rank });
    this.#dispatch(job.urgent);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    this.#waiting.clear();
    for (const timer of this.#delayed.values()) clearTimeout(timer);
    await Promise.all(this.#running.values());
  }

  #dispatch(evenIfFull = false): void {
    while (evenIfFull || this.running < this.concurrency) {
      const job = this.#next();
      if (!job || (!job.urgent && this.running >= this.concurrency)) return;
      this.#waiting.delete(job.taskId);
      this.#running.set(job.taskId, this.#run(job));
    }
  }

  #next(): Job | undefined {
    let best: { job: Job; rank: number } | undefined;
    for (const entry of this.#waiting.values()) {
      if (!this.#running.has(entry.job.taskId) && (!best || entry.rank < best.rank)) best = entry;
    }
    return best?.job;
  }

  async #run(job: Job): Promise<void> {
    try {
      await this.worker(job, this.#stopping.signal);
    } catch (error) {
      this.report(error);
      this.enqueue(job, RETRY_MS);
    }
    this.#running.delete(job.taskId);
    this.#dispatch(true);
  }
}
