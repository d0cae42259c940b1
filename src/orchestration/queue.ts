import { setMaxListeners } from 'node:events';
import { type Waiter, WaitingLine } from './waiting-line.ts';

/**
 * "Advance this task." The log says how, so a ticket that is lost or doubled does no harm.
 * An urgent one starts even when the workers are all busy. It is for short work, such as a cancel.
 */
export interface Ticket extends Waiter {
  teamId: string;
}

export type Worker = (ticket: Ticket, stopping: AbortSignal) => Promise<void>;

export interface Queue {
  /** A task is worked on by one worker at a time. A ticket that comes meanwhile runs afterwards. */
  enqueue(ticket: Ticket, delayMs?: number): void;
  /** Sets the task's one alarm, which enqueues the ticket as urgent at that time on the wall clock. */
  enqueueBy(ticket: Ticket, atMs: number): void;
  /** Clears the task's alarm. */
  forget(taskId: string): void;
  readonly running: number;
  /** How many tasks lack only a worker. */
  readonly waiting: number;
  /** Signals the workers to stop, and waits for them. */
  stop(): Promise<void>;
}

const RETRY_MS = 5000;
/** A timer cannot count past 25 days, and stands still while the machine sleeps. */
const CLOCK_CHECK_MS = 60_000;

/** The queue of a single server. It is rebuilt from the log at each start. */
export class EmbeddedQueue implements Queue {
  readonly #ready = new WaitingLine<Ticket>();
  /** Tickets that came while their task was running. */
  readonly #held = new WaitingLine<Ticket>();
  readonly #delayed = new Map<string, NodeJS.Timeout>();
  readonly #alarms = new Map<string, NodeJS.Timeout>();
  readonly #running = new Set<string>();
  readonly #runs = new Set<Promise<void>>();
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

  get waiting(): number {
    return this.#ready.size;
  }

  enqueue(ticket: Ticket, delayMs = 0): void {
    const { taskId } = ticket;
    if (this.#stopping.signal.aborted) return;
    clearTimer(this.#delayed, taskId);
    if (delayMs > 0) {
      const timer = setTimeout(() => this.enqueue(ticket), delayMs);
      this.#delayed.set(taskId, timer);
      return;
    }
    (this.#running.has(taskId) ? this.#held : this.#ready).add(ticket);
    this.#dispatch();
  }

  enqueueBy(ticket: Ticket, atMs: number): void {
    if (this.#stopping.signal.aborted) return;
    this.forget(ticket.taskId);
    const check = () => {
      if (Date.now() < atMs) return this.enqueueBy(ticket, atMs);
      this.forget(ticket.taskId);
      this.enqueue({ ...ticket, urgent: true });
    };
    const delayMs = Math.min(Math.max(0, atMs - Date.now()), CLOCK_CHECK_MS);
    this.#alarms.set(ticket.taskId, setTimeout(check, delayMs));
  }

  forget(taskId: string): void {
    clearTimer(this.#alarms, taskId);
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    for (const timer of [...this.#delayed.values(), ...this.#alarms.values()]) clearTimeout(timer);
    await Promise.all(this.#runs);
  }

  #dispatch(): void {
    while (!this.#stopping.signal.aborted) {
      const ticket = this.#ready.peek();
      if (!ticket || (!ticket.urgent && this.running >= this.concurrency)) return;
      this.#ready.remove(ticket.taskId);
      const run: Promise<void> = this.#run(ticket).then(() => void this.#runs.delete(run));
      this.#runs.add(run);
    }
  }

  async #run(ticket: Ticket): Promise<void> {
    this.#running.add(ticket.taskId);
    try {
      await this.worker(ticket, this.#stopping.signal);
    } catch (error) {
      this.report(error);
      this.enqueue(ticket, RETRY_MS);
    }
    this.#running.delete(ticket.taskId);
    const held = this.#held.remove(ticket.taskId);
    if (held) this.#ready.add(held);
    this.#dispatch();
  }
}

function clearTimer(timers: Map<string, NodeJS.Timeout>, taskId: string): void {
  clearTimeout(timers.get(taskId));
  timers.delete(taskId);
}
