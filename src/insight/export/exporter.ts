import type { Runtime } from '../../orchestration/runtime.ts';
import type { Environment } from '../../protocol/environment.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Span } from '../../protocol/insight.ts';
import { hasFailed } from '../../protocol/spans.ts';
import { isLastEvent } from '../../protocol/task-record.ts';
import { plural } from '../../protocol/text.ts';
import type { TeamStore } from '../../store/store.ts';
import { toolLabel } from '../labels.ts';
import { spansOfTree } from '../trace.ts';
import { Collector, type ExportConfig } from './collector.ts';
import { requestsFor } from './otlp.ts';

const MAX_WAITING = 10_000;
const FLUSH_MS = 3000;

/** By the last digits, so that each attempt at a task, on any server, gets the same answer. */
export function isSampled(traceId: string, ratio: number): boolean {
  return Number.parseInt(traceId.slice(-8), 16) < ratio * 2 ** 32;
}

/** A command that exits with 1, or tests that fail once, are part of nearly every task. */
function wentWrong(span: Span): boolean {
  return span.kind === 'task' || span.kind === 'model'
    ? hasFailed(span)
    : span.status === 'timeout';
}

/** Sends a tree when its root ends. Only ids wait, and one tree at a time is read from the log. */
export class Exporter {
  readonly #waiting: { teamId: string; taskId: string }[] = [];
  readonly #begun = new AbortController();
  readonly #overdue = new AbortController();
  readonly #collector: Collector;
  readonly #stopObserving: () => void;
  #working?: Promise<void>;
  #dropped = 0;

  constructor(
    private readonly runtime: Pick<Runtime, 'store' | 'tools' | 'now' | 'report'>,
    private readonly config: ExportConfig,
    env: Environment,
  ) {
    const shutdown = { begun: this.#begun.signal, overdue: this.#overdue.signal };
    this.#collector = new Collector(config, env, shutdown);
    this.#stopObserving = runtime.store.observe((item, teamId) => {
      if (!isLastEvent(item)) return;
      if (this.#waiting.length < MAX_WAITING) this.#waiting.push({ teamId, taskId: item.task_id });
      else this.#dropped++;
      this.#working ??= this.#work();
    });
  }

  /** Sends what waits, for as long as a shutdown can bear. */
  async close(): Promise<void> {
    this.#stopObserving();
    this.#begun.abort();
    const impatience = setTimeout(() => {
      this.#dropped += this.#waiting.splice(0).length;
      this.#overdue.abort();
    }, FLUSH_MS);
    await this.#working;
    clearTimeout(impatience);
  }

  async #work(): Promise<void> {
    const { store, report } = this.runtime;
    for (let next = this.#waiting.shift(); next; next = this.#waiting.shift()) {
      const { teamId, taskId } = next;
      await this.#export(store.team(teamId), taskId).catch((error) =>
        report(`The trace of task ${taskId} was not exported in full. ${messageOf(error)}`),
      );
      if (this.#dropped > 0) {
        report(`The collector is too slow: export passed over ${plural(this.#dropped, 'task')}.`);
        this.#dropped = 0;
      }
    }
    this.#working = undefined;
  }

  async #export(team: TeamStore, taskId: string): Promise<void> {
    const { include_content, sample_ratio } = this.config;
    const root = await team.records.get(taskId);
    if (root.parent_id) return;
    const reading = { now: this.runtime.now(), callTexts: include_content };
    const spans = await spansOfTree(team, taskId, reading);
    // A retry completes the trace of an attempt that went wrong.
    if (!root.retry_of && !spans.some(wentWrong) && !isSampled(root.trace_id, sample_ratio)) return;

    const shown = include_content ? spans : spans.map((span) => this.#withoutContent(span));
    for (const body of requestsFor(shown, root, this.config)) await this.#collector.send(body);
  }

  /** Leaves no word that a person, a model or a command wrote during the task. */
  #withoutContent({ title, input, output, job, ...span }: Span): Span {
    return span.kind === 'tool'
      ? { ...span, name: toolLabel(this.runtime.tools, span.name) }
      : span;
  }
}
