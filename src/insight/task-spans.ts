import type { EventOf, TaskEvent } from '../protocol/events.ts';
import type { Span } from '../protocol/insight.ts';
import type { ToolCall } from '../protocol/models.ts';
import { callsOf, textOf } from '../protocol/parts.ts';
import { spendOfCall } from '../protocol/spend.ts';
import { endingOfCall, endingOfFailure, endingOfTask } from './endings.ts';
import { type Reading, SpanList } from './span-list.ts';

type CallEvent = EventOf<'tool.waiting' | 'tool.started' | 'tool.executed'>;

/** Folds one task's log into spans. Each has its own spend and retries, without those below it. */
export class TaskSpans {
  readonly list: SpanList;
  /** For each child task, the id of the span that it started in. */
  readonly children = new Map<string, string | undefined>();
  /** The latest of each kind. */
  readonly #last: Partial<Record<Span['kind'], Span>> = {};
  readonly #calls = new Map<string, { input?: unknown; span?: Span }>();

  constructor(reading: Reading) {
    this.list = new SpanList(reading);
  }

  add(event: TaskEvent): void {
    const { list } = this;
    const { task, step, agent, model, wait } = this.#last;
    switch (event.type) {
      case 'task.created': {
        const { pipeline, goal, job, retry_of } = event;
        const own = { job: job?.id, agent: job?.agent, retry_of, retries: retry_of ? 1 : 0 };
        this.#open(event, 'task', pipeline.id, { ...own, title: goal, input: goal });
        break;
      }
      case 'task.progress':
        for (const span of [agent, step]) list.close(span, event, { status: 'ok' });
        this.#open(event, 'step', event.step, { round: event.round });
        break;
      case 'step.finished': {
        const { outcome, summary: output } = event;
        list.close(agent, event, { status: 'ok' });
        list.close(step, event, { status: outcome === 'failed' ? 'error' : 'ok', outcome, output });
        break;
      }
      case 'agent.prompted': {
        const { repair = false } = event;
        list.close(
          agent,
          event,
          repair ? { status: 'error', outcome: 'malformed' } : { status: 'ok' },
        );
        const facts = { agent: event.agent, input: event.text, retries: Number(repair) };
        this.#open(event, 'agent', event.agent, facts);
        break;
      }
      case 'model.called':
        this.#modelCall(event, { status: 'ok', spend: spendOfCall(event.usage) });
        break;
      case 'model.failed':
        this.#modelCall(event, { ...endingOfFailure(event), title: event.error });
        break;
      case 'message.completed': {
        const output = textOf(event.content);
        for (const span of [model, agent]) if (span) list.note(span, { output });
        for (const call of callsOf(event.content)) this.#expect(call);
        break;
      }
      case 'call.requested':
        list.close(agent, event, { status: 'ok' });
        this.#expect(event.call);
        break;
      case 'tool.waiting':
        this.#toolCall(event);
        break;
      case 'tool.started':
        list.note(this.#toolCall(event), { title: event.title });
        break;
      case 'tool.executed':
        list.close(this.#toolCall(event), event, { ...endingOfCall(event), output: event.output });
        this.#calls.delete(event.call_id);
        break;
      case 'human.approval.required':
        this.#open(event, 'wait', event.kind, { title: event.title, input: event.reason });
        break;
      case 'human.approval.resolved':
        list.close(wait, event, { status: 'ok', outcome: event.decision, output: event.note });
        break;
      case 'task.stopping':
        list.close(wait, event, { status: 'cancelled' });
        break;
      case 'child.started':
        this.children.set(event.child_id, this.#innermost('step')?.span_id);
        break;
      case 'task.succeeded':
      case 'task.failed':
      case 'task.cancelled': {
        const ending = endingOfTask(event);
        list.close(task, event, { ...ending, output: event.summary });
        for (const span of list.all) list.close(span, event, { status: ending.status });
        break;
      }
    }
  }

  #open(event: TaskEvent, kind: Span['kind'], name: string, facts: Partial<Span>): Span {
    const span = this.list.open(event, this.#innermost('agent', 'step'), { kind, name, ...facts });
    this.#last[kind] = span;
    return span;
  }

  #innermost(...kinds: Span['kind'][]): Span | undefined {
    const open = kinds.map((kind) => this.#last[kind]).find((span) => span?.status === 'open');
    return open ?? this.#last.task;
  }

  #modelCall(event: EventOf<'model.called' | 'model.failed'>, facts: Partial<Span>): void {
    const { agent } = event;
    const { agent: atWork, model: before } = this.#last;
    const retries = before && before.status !== 'ok' ? 1 : 0;
    // An agent that carries on from an earlier task's log is not prompted again.
    if (atWork?.status !== 'open' || atWork.agent !== agent) {
      this.list.close(atWork, event, { status: 'ok' });
      const time = new Date(Date.parse(event.time) - (event.duration_ms ?? 0)).toISOString();
      this.#open({ ...event, time }, 'agent', agent, { agent });
    }
    this.list.close(this.#open(event, 'model', event.model, { agent, retries }), event, facts);
  }

  #expect({ id, input }: ToolCall): void {
    this.#calls.set(id, { input });
  }

  #toolCall(event: CallEvent): Span {
    const call = this.#calls.get(event.call_id) ?? {};
    this.#calls.set(event.call_id, call);
    const { agent } = this.#last;
    call.span ??= this.#open(event, 'tool', event.tool, {
      agent: agent?.status === 'open' ? agent.name : undefined,
      input: JSON.stringify(call.input),
    });
    return call.span;
  }
}
