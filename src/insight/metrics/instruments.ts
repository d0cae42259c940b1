import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import type { EventOf, StreamItem } from '../../protocol/events.ts';
import { PRIORITIES } from '../../protocol/priorities.ts';
import { isLastEvent } from '../../protocol/task-record.ts';
import type { TeamStore } from '../../store/store.ts';
import type { ToolRegistry } from '../../tools/registry.ts';
import { endingOfCall } from '../endings.ts';
import { boundedLabel, toolLabel } from '../labels.ts';

const NAMES_FOR_A_LABEL = 50;
const TOKEN_TYPES = ['input', 'cache_read', 'cache_write', 'output'] as const;
const CALL_SECONDS = [0.25, 0.5, 1, 2, 5, 10, 20, 40, 80, 160, 320];
const TASK_SECONDS = [1, 5, 15, 60, 180, 600, 1800, 3600, 14_400];

function define(registry: Registry) {
  const about = (name: string, help: string, ...labelNames: string[]) => {
    return { name: `agency_${name}`, help, labelNames, registers: [registry] };
  };
  const counter = (...facts: Parameters<typeof about>) => new Counter(about(...facts));
  const gauge = (...facts: Parameters<typeof about>) => new Gauge(about(...facts));
  const histogram = (buckets: number[], ...facts: Parameters<typeof about>) =>
    new Histogram({ ...about(...facts), buckets });
  const by = ['agent', 'model'];
  return {
    open: gauge('tasks_open', 'Tasks that have not ended.', 'status', 'pipeline'),
    queued: gauge('queue_depth', 'Tasks that have not started.', 'priority'),
    running: gauge('tasks_running', 'Tasks that have started and wait for no person.'),
    approvals: gauge('approvals_open', 'Questions that wait for a person.'),
    finished: counter('tasks_finished_total', 'Tasks that have ended.', 'status', 'pipeline'),
    taskTime: histogram(TASK_SECONDS, 'task_duration_seconds', 'From queue to end.', 'pipeline'),
    calls: counter('model_calls_total', 'Model calls that were answered.', ...by),
    failures: counter('model_failures_total', 'Model calls that failed.', ...by, 'failure'),
    latency: histogram(CALL_SECONDS, 'model_call_duration_seconds', 'Of answered calls.', ...by),
    tokens: counter('model_tokens_total', 'Tokens, with cached ones apart.', ...by, 'type'),
    cost: counter('model_cost_usd_total', 'The cost of the calls that have a price.', ...by),
    unpriced: counter('model_unpriced_calls_total', 'Calls whose cost is unknown.', ...by),
    tools: counter('tool_calls_total', 'Tool calls that have ended.', 'tool', 'status'),
  };
}

/** One team's metrics. */
export class Instruments {
  readonly #registry = new Registry();
  readonly #metrics = define(this.#registry);
  readonly #pipeline = boundedLabel(NAMES_FOR_A_LABEL);
  readonly #agent = boundedLabel(NAMES_FOR_A_LABEL);
  readonly #model = boundedLabel(NAMES_FOR_A_LABEL);

  constructor(
    private readonly team: TeamStore,
    private readonly tools: ToolRegistry,
  ) {}

  async count(item: StreamItem): Promise<void> {
    const { failures, tools, finished, taskTime } = this.#metrics;
    if (item.type === 'model.called') this.#countCall(item);
    else if (item.type === 'model.failed') {
      if (item.sent !== false) failures.inc({ ...this.#caller(item), failure: item.failure });
    } else if (item.type === 'tool.executed') {
      const status = endingOfCall(item).status === 'timeout' ? 'timeout' : item.status;
      tools.inc({ tool: toolLabel(this.tools, item.tool), status });
    } else if (isLastEvent(item)) {
      const task = await this.team.records.get(item.task_id);
      const pipeline = this.#pipeline(task.pipeline);
      finished.inc({ status: task.status, pipeline });
      const seconds = (Date.parse(item.time) - Date.parse(task.created_at)) / 1000;
      taskTime.observe({ pipeline }, Math.max(0, seconds));
    }
  }

  /** The gauges come from the store, so they are right after a restart, and are this team's alone. */
  async scrape(): Promise<string> {
    const tasks = await this.team.records.unfinished();
    const { open, queued, running, approvals } = this.#metrics;
    for (const gauge of [open, running, approvals]) gauge.reset();
    for (const priority of PRIORITIES) queued.set({ priority }, 0);
    for (const { status, pipeline, priority, approval } of tasks) {
      open.inc({ status, pipeline: this.#pipeline(pipeline) });
      if (status === 'queued') queued.inc({ priority });
      if (status === 'running') running.inc();
      if (approval) approvals.inc();
    }
    return this.#registry.metrics();
  }

  #countCall(event: EventOf<'model.called'>): void {
    const { calls, latency, tokens, cost, unpriced } = this.#metrics;
    const { usage, duration_ms } = event;
    const caller = this.#caller(event);
    calls.inc(caller);
    latency.observe(caller, duration_ms / 1000);
    for (const type of TOKEN_TYPES) tokens.inc({ ...caller, type }, usage[`${type}_tokens`]);
    if (usage.cost_usd === null) unpriced.inc(caller);
    else cost.inc(caller, usage.cost_usd);
  }

  #caller({ agent, model }: { agent: string; model: string }) {
    return { agent: this.#agent(agent), model: this.#model(model) };
  }
}
