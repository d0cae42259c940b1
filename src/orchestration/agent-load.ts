import type { AgentDefinition } from '../protocol/agents.ts';
import type { Job } from './queue.ts';
import { WaitingLine } from './waiting-line.ts';

const MINUTE_MS = 60_000;

type Agent = Pick<AgentDefinition, 'id' | 'limits'>;
type Waiter = Job & { agent: Agent; wake(): void };

/** One agent of one team. */
interface Desk {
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

  /** The first that has room, or else the one with the shortest line. `picked` are about to start. */
  pick<Candidate extends Agent>(
    teamId: string,
    candidates: Candidate[],
    picked: string[] = [],
  ): Candidate {
    const backlog = (agent: Agent) => {
      const desk = this.#desk(teamId, agent);
      const coming = desk.line.size + picked.filter((id) => id === agent.id).length;
      return Math.max(0, coming + 1 - this.#room(desk, agent));
    };
    return candidates.reduce((best, next) => (backlog(next) < backlog(best) ? next : best));
  }

  /** Whether the task may make a model call now. If not, `wake` is called once it may. */
  admit(job: Job, agent: Agent, wake: () => void): boolean {
    const { taskId } = job;
    const desk = this.#desk(job.teamId, agent);
    this.#deskOfTask.set(taskId, desk);
    if (desk.cleared.delete(taskId)) return true;

    const wasSeated = desk.seated.delete(taskId);
    if ((wasSeated || desk.line.size === 0) && this.#room(desk, agent) > 0) {
      this.#seat(desk, taskId, agent);
      return true;
    }
    desk.line.add({ ...job, agent, wake });
    this.#advance(desk);
    return false;
  }

  /** For when the task's agent has ended its turn, or the task has stopped working. */
  leave(taskId: string): void {
    const desk = this.#deskOfTask.get(taskId);
    if (!desk) return;
    this.#deskOfTask.delete(taskId);
    desk.seated.delete(taskId);
    desk.cleared.delete(taskId);
    desk.line.remove(taskId);
    this.#advance(desk);
  }

  #desk(teamId: string, { id }: Agent): Desk {
    const key = `${teamId} ${id}`;
    const desk = this.#desks.get(key) ?? {
      seated: new Set(),
      cleared: new Set(),
      calls: [],
      line: new WaitingLine(),
    };
    this.#desks.set(key, desk);
    return desk;
  }

  #room({ seated, calls }: Desk, { limits }: Agent): number {
    const { concurrency = Infinity, calls_per_minute = Infinity } = limits;
    while ((calls[0] ?? Infinity) <= this.now() - MINUTE_MS) calls.shift();
    return Math.min(concurrency - seated.size, calls_per_minute - calls.length);
  }

  #seat(desk: Desk, taskId: string, { limits }: Agent): void {
    desk.seated.add(taskId);
    if (limits.calls_per_minute) desk.calls.push(this.now());
  }

  #advance(desk: Desk): void {
    clearTimeout(desk.timer);
    for (let next = desk.line.peek(); next; next = desk.line.peek()) {
      if (this.#room(desk, next.agent) <= 0) {
        const [oldest] = desk.calls;
        if (oldest === undefined) return;
        desk.timer = setTimeout(() => this.#advance(desk), oldest + MINUTE_MS - this.now()).unref();
        return;
      }
      desk.line.take();
      this.#seat(desk, next.taskId, next.agent);
      desk.cleared.add(next.taskId);
      next.wake();
    }
  }
}
