import type { Runtime } from '../../orchestration/runtime.ts';
import type { StreamItem } from '../../protocol/events.ts';
import { isLastEvent } from '../../protocol/task-record.ts';
import type { Instruments } from './instruments.ts';

const COUNTED = new Set(['model.called', 'model.failed', 'tool.executed']);
const BACKLOG = 256;

/**
 * Each team's figures since the server started. Events are counted in batches, or when someone asks,
 * so that a step only adds to a list, and a server that does little never loads the library.
 */
export class Metrics {
  readonly #teams = new Map<string, Instruments>();
  readonly #backlog: { item: StreamItem; teamId: string }[] = [];
  readonly #stopObserving: () => void;
  #counted: Promise<void> = Promise.resolve();

  constructor(private readonly runtime: Pick<Runtime, 'store' | 'tools' | 'report'>) {
    this.#stopObserving = runtime.store.observe((item, teamId) => {
      if (!COUNTED.has(item.type) && !isLastEvent(item)) return;
      if (this.#backlog.push({ item, teamId }) >= BACKLOG) void this.#count();
    });
  }

  /** In Prometheus's text format. */
  async scrape(teamId: string): Promise<string> {
    await this.#count();
    return (await this.#instruments(teamId)).scrape();
  }

  close(): Promise<void> {
    this.#stopObserving();
    return this.#counted;
  }

  #count(): Promise<void> {
    const batch = this.#backlog.splice(0);
    const count = async () => {
      for (const { item, teamId } of batch) await (await this.#instruments(teamId)).count(item);
    };
    this.#counted = this.#counted.then(count).catch(this.runtime.report);
    return this.#counted;
  }

  async #instruments(teamId: string): Promise<Instruments> {
    const known = this.#teams.get(teamId);
    if (known) return known;
    const { Instruments } = await import('./instruments.ts');
    const { store, tools } = this.runtime;
    if (!this.#teams.has(teamId))
      this.#teams.set(teamId, new Instruments(store.team(teamId), tools));
    return this.#instruments(teamId);
  }
}
