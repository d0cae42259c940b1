// OpenTelemetry's names for generative AI are not stable yet. All that we use are in this file.
import { type Attributes, SpanKind } from '@opentelemetry/api';
import type { Span } from '../../protocol/insight.ts';
import { hasFailed } from '../../protocol/spans.ts';
import { allInputTokens } from '../../protocol/spend.ts';
import type { TaskRecord } from '../../protocol/task.ts';

export interface Description {
  name: string;
  kind: SpanKind;
  attributes: Attributes;
}

/** A span in the conventions' words. It is given without its texts unless those may be sent. */
export function describe(span: Span, root: TaskRecord): Description {
  const { name, attributes } = describeKind(span, root);
  return {
    name,
    kind: span.kind === 'model' ? SpanKind.CLIENT : SpanKind.INTERNAL,
    attributes: {
      ...attributes,
      'gen_ai.conversation.id': root.session_id,
      'gen_ai.agent.name': span.agent,
      'error.type': hasFailed(span) ? (span.outcome ?? span.status) : undefined,
      'agency.task.id': span.task_id,
      'agency.status': span.status,
      'agency.outcome': span.outcome,
      'agency.retries': span.retries,
      'agency.title': span.title,
    },
  };
}

function describeKind(span: Span, root: TaskRecord): Omit<Description, 'kind'> {
  const { name, input, output } = span;
  const operation = (verb: string, subject: string, attributes: Attributes) => ({
    name: `${verb} ${subject}`,
    attributes: { 'gen_ai.operation.name': verb, ...attributes },
  });
  const texts = { 'agency.input': input, 'agency.output': output };
  switch (span.kind) {
    case 'task':
      return operation('invoke_workflow', name, {
        'gen_ai.workflow.name': name,
        'user.name': root.user,
        'agency.entry_point': root.entry_point,
        'agency.job': span.job,
        'agency.retry_of': span.retry_of,
        ...messages(span),
      });
    case 'step':
      return { name: `step ${name}`, attributes: { 'agency.round': span.round, ...texts } };
    case 'agent':
      return operation('invoke_agent', name, messages(span));
    case 'model': {
      const [provider, ...rest] = name.split('/');
      const model = rest.join('/');
      return operation('chat', model, {
        'gen_ai.provider.name': provider,
        'gen_ai.request.model': model,
        ...usage(span),
        ...messages(span),
      });
    }
    case 'tool':
      return operation('execute_tool', name, {
        'gen_ai.tool.name': name,
        'gen_ai.tool.call.arguments': input,
        'gen_ai.tool.call.result': output,
      });
    case 'wait':
      return { name: `wait ${name}`, attributes: texts };
  }
}

/** On model calls alone, since back ends add up the spans of a trace. */
function usage({ spend }: Span): Attributes {
  if (spend.model_calls === 0) return {};
  return {
    'gen_ai.usage.input_tokens': allInputTokens(spend.usage),
    'gen_ai.usage.cache_read.input_tokens': spend.usage.cache_read_tokens,
    'gen_ai.usage.cache_creation.input_tokens': spend.usage.cache_write_tokens,
    'gen_ai.usage.output_tokens': spend.usage.output_tokens,
    'agency.cost_usd': spend.usage.cost_usd ?? undefined,
  };
}

function messages(span: Span): Attributes {
  const message = (role: string, content: string | undefined, more?: object) =>
    content && JSON.stringify([{ role, parts: [{ type: 'text', content }], ...more }]);
  const finish_reason = hasFailed(span) ? 'error' : 'stop';
  return {
    'gen_ai.input.messages': message('user', span.input),
    'gen_ai.output.messages': message('assistant', span.output, { finish_reason }),
  };
}
