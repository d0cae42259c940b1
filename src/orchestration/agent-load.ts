import type { AgentDefinition } from '../protocol/agents.ts';
import type { Ticket } from './queue.ts';
import { WaitingLine } from './waiting-line.ts';

const MINUTE_MS = 60_000;

type Agent = Pick<AgentDefinition, 'id' | 'limits'>;
type Waiter = Ticket & { wake(): void };

/** One agent of one team, under one set of limits. */
interface Desk {
  limits: Agent['limits'];
  /** The tasks that it is working on, and those of them whose next call is already counted. */
  seated: Set<string>;
  cleared: Set<string>;
  /** The times of its model calls in the last minute. */
  calls: number[];
  line: WaitingLine<Waiter>;
  timer?: NodeJS.Timeout;
}

/** Keeps each agent within its limits. A task that must wait gives up its worker meanwhile. */
export class AgentLoad {
  readonly #desks = new Map<string, Desk>();
  readonly #deskOfTask = new Map<string, Desk>();

  constructor(private readonly now: () => number) {}

  /** Seats the task with the first that has room. Failing that, names the one with the shortest line. */
  pick<Candidate extends Agent>({ teamId, taskId }: Ticket, candidates: Candidate[]): Candidate {
    const backlog = (agent: Agent) => {
      const desk = this.#desk(teamId, agent);
      if (desk.seated.has(taskId)) return 0;
      return Math.max(0, desk.line.size + 1 - this.#room(desk));
    };
    const chosen = candidates.reduce((best, next) => (backlog(next) < backlog(best) ? next : best));
    if (backlog(chosen) === 0) this.#goTo(this.#desk(teamId, chosen), taskId).seated.add(taskId);
    return chosen;
  }

  /** Whether the task may make a model call now. If not, `wake` is called once it may. */
  admit(ticket: Ticket, agent: Agent, wake: () => void): boolean {
    const { taskId } = ticket;
    const desk = this.#goTo(this.#desk(ticket.teamId, agent), taskId);
    if (desk.cleared.delete(taskId)) return true;

    const wasSeated = desk.seated.delete(taskId);
    if ((wasSeated || desk.line.size === 0) && this.#room(desk) > 0) {
      this.#seat(desk, taskId);
      return true;
    }
    desk.line.add({ ...ticket, wake });
    this.#advance(desk);
    return false;
  }

  /** For when the task's step has ended, or the task has stopped working. */
  leave(taskId: string): void {
    const desk = this.#deskOfTask.get(taskId);
    if (!desk) return;
    this.#deskOfTask.delete(taskId);
    desk.seated.delete(taskId);
    desk.cleared.delete(taskId);
    desk.line.remove(taskId);
    this.#advance(desk);
  }

  #goTo(desk: Desk, taskId: string): Desk {
    if (this.#deskOfTask.get(taskId) !== desk) this.leave(taskId);
    this.#deskOfTask.set(taskId, desk);
    return desk;
  }

  /** One project's agent must not hold up another's of the same name, with other limits. */
  #desk(teamId: string, { id, limits }: Agent): Desk {
    const key = `${teamId} ${id} ${limits.concurrency} ${limits.calls_per_minute}`;
    const desk = this.#desks.get(key) ?? {
      limits,
      seated: new Set(),
      cleared: new Set(),
      calls: [],
      line: new WaitingLine(),
    };
    this.#desks.set(key, desk);
    return desk;
  }

  #room({ limits, seated, calls }: Desk): number {
    const { concurrency = Infinity, calls_per_minute = Infinity } = limits;
    while ((calls[0] ?? Infinity) <= this.now() - MINUTE_MS) calls.shift();
    return Math.min(concurrency - seated.size, calls_per_minute - calls.length);
  }

  #seat(desk: Desk, taskId: string): void {
    desk.seated.add(taskId);
    if (desk.limits.calls_per_minute) desk.calls.push(this.now());
  }

  #advance(desk: Desk): void {
    clearTimeout(desk.timer);
    for (let next = desk.line.peek(); next; next = desk.line.peek()) {
      if (this.#room(desk) <= 0) {
        const [oldest] = desk.calls;
        if (oldest === undefined) return;
        desk.timer = setTimeout(() => this.#advance(desk), oldest + MINUTE_MS - this.now()).unref();
        return;
      }
      desk.line.take();
      this.#seat(desk, next.taskId);
      desk.cleared.add(next.taskId);
      next.wake();
    }
  }
}
