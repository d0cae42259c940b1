import { type HrTime, SpanStatusCode, TraceFlags } from '@opentelemetry/api';
import { JsonTraceSerializer, ProtobufTraceSerializer } from '@opentelemetry/otlp-transformer';
import { resourceFromAttributes } from '@opentelemetry/resources';
import type { Span } from '../../protocol/insight.ts';
import { hasFailed } from '../../protocol/spans.ts';
import type { TaskRecord } from '../../protocol/task.ts';
import type { TelemetryConfig } from '../../protocol/telemetry-config.ts';
import { VERSION } from '../../protocol/version.ts';
import { describe } from './conventions.ts';

export const ENCODINGS = {
  'http/protobuf': { serializer: ProtobufTraceSerializer, type: 'application/x-protobuf' },
  'http/json': { serializer: JsonTraceSerializer, type: 'application/json' },
};

/** In characters. A span without its texts counts as 2,000, so a request holds at most 500. */
const SIZE = { request: 1_000_000, span: 2000 };

const instrumentationScope = { name: 'agency', version: VERSION };

/** The bodies of the requests that export these spans, each made when it is needed. */
export function* requestsFor(spans: Span[], root: TaskRecord, config: TelemetryConfig) {
  const { serializer } = ENCODINGS[config.protocol];
  const resource = resourceFromAttributes({
    'service.name': config.service_name,
    'service.version': VERSION,
  });
  for (const batch of batchesOf(spans)) {
    const body = serializer.serializeRequest(
      batch.map((span) => ({ ...finished(span, root), resource })),
    );
    if (body) yield body;
  }
}

function* batchesOf(spans: Span[]): Generator<Span[]> {
  let [from, size] = [0, 0];
  for (const [index, { input = '', output = '' }] of spans.entries()) {
    size += SIZE.span + input.length + output.length;
    if (size < SIZE.request && index < spans.length - 1) continue;
    yield spans.slice(from, index + 1);
    [from, size] = [index + 1, 0];
  }
}

/** As the SDK hands a span to its exporters. Its tracer is of no use: it makes up ids of its own. */
function finished(span: Span, root: TaskRecord) {
  const contextOf = (spanId: string) => ({
    traceId: root.trace_id,
    spanId,
    traceFlags: TraceFlags.SAMPLED,
  });
  const { name, kind, attributes } = describe(span, root);
  const start = Date.parse(span.start);
  return {
    name,
    kind,
    attributes: Object.fromEntries(
      Object.entries(attributes).filter(([, value]) => value !== undefined),
    ),
    spanContext: () => contextOf(span.span_id),
    parentSpanContext: span.parent_id ? contextOf(span.parent_id) : undefined,
    startTime: hrTime(start),
    endTime: hrTime(start + span.duration_ms),
    duration: hrTime(span.duration_ms),
    status: hasFailed(span)
      ? { code: SpanStatusCode.ERROR, message: span.outcome ?? span.status }
      : { code: SpanStatusCode.UNSET },
    ended: true,
    instrumentationScope,
    links: [],
    events: [],
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

function hrTime(ms: number): HrTime {
  return [Math.floor(ms / 1000), Math.round((ms % 1000) * 1e6)];
}
