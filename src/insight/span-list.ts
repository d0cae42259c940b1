import type { TaskEvent } from '../protocol/events.ts';
import type { Span } from '../protocol/insight.ts';
import { isCall } from '../protocol/spans.ts';
import { NOTHING_SPENT } from '../protocol/spend.ts';
import { clip, headline } from '../protocol/text.ts';
import { sha256 } from '../store/hashes.ts';

export interface Reading {
  /** Where open spans end. */
  now: number;
  callTexts?: boolean;
}

type Facts = Partial<Span>;

const LENGTH = { name: 100, title: 200, text: 30_000, callText: 2000 };

/** Spans in the making. It gives them their ids and times, and bounds their texts. */
export class SpanList {
  readonly all: Span[] = [];

  constructor(private readonly reading: Reading) {}

  open(event: TaskEvent, parent: Span | undefined, facts: Facts & Pick<Span, 'kind' | 'name'>) {
    const { task_id, seq, time } = event;
    const span: Span = {
      span_id: sha256(`${task_id}:${seq}:${facts.kind}`).slice(0, 16),
      parent_id: parent?.span_id,
      task_id,
      seq,
      kind: facts.kind,
      name: facts.name,
      status: 'open',
      start: time,
      duration_ms: Math.max(0, this.reading.now - Date.parse(time)),
      spend: NOTHING_SPENT,
      retries: 0,
    };
    this.all.push(span);
    this.note(span, facts);
    return span;
  }

  note(span: Span, { name, title, input, output, ...facts }: Facts): void {
    Object.assign(span, facts);
    if (name) span.name = headline(name, LENGTH.name);
    if (title) span.title = headline(title, LENGTH.title);
    if (isCall(span) && !this.reading.callTexts) return;
    const length = isCall(span) ? LENGTH.callText : LENGTH.text;
    if (input) span.input = clip(input, length);
    if (output) span.output = clip(output, length);
  }

  /** Does nothing to one that has ended. Some work is logged only afterwards, with its duration. */
  close(span: Span | undefined, event: TaskEvent, facts: Facts): void {
    if (span?.status !== 'open') return;
    const end = Date.parse(event.time);
    const logged = (isCall(span) && 'duration_ms' in event && event.duration_ms) || 0;
    const duration_ms = Math.max(logged, end - Date.parse(span.start));
    this.note(span, { ...facts, duration_ms, start: new Date(end - duration_ms).toISOString() });
  }
}
