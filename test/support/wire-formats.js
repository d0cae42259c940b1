// Each provider's streaming format: how a request's history is read, and how a reply is framed.
// A history is a list of { role, text, calls, results, signatures }.

const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const named = (type, value) => `event: ${type}\n${data({ type, ...value })}`;
const list = (content) => (typeof content === 'string' ? [{ text: content }] : (content ?? []));
const textOf = (content) =>
  list(content)
    .map((part) => part.text ?? '')
    .join('');

const openaiChat = {
  path: /\/chat\/completions$/,
  key: (headers) => headers.authorization?.replace('Bearer ', ''),
  tools: (body) => body.tools?.map((tool) => tool.function.name),
  history: (body) =>
    body.messages.map(({ role, content, tool_calls, tool_call_id, reasoning_content }) =>
      role === 'tool'
        ? { role, results: [{ id: tool_call_id, output: textOf(content) }] }
        : {
            role,
            text: textOf(content),
            calls: tool_calls?.map(({ id }) => id),
            reasoning: reasoning_content,
            signatures: tool_calls?.flatMap(
              (call) => call.extra_content?.google.thought_signature ?? [],
            ),
          },
    ),
  *frames({ reasoning, signature, pieces, calls, usage, truncated, finish }) {
    const delta = (delta, finish_reason = null) =>
      data({ id: 'chat', created: 1, model: 'm', choices: [{ index: 0, delta, finish_reason }] });
    yield delta({ role: 'assistant', content: '' });
    if (reasoning) yield delta({ reasoning_content: reasoning });
    for (const content of pieces) yield delta({ content });
    for (const [index, { id, tool, halves }] of calls.entries()) {
      const extra_content = signature && { google: { thought_signature: signature } };
      const head = { index, id, type: 'function', function: { name: tool, arguments: halves[0] } };
      yield delta({ tool_calls: [{ ...head, extra_content }] });
      yield MIDWAY;
      yield delta({ tool_calls: [{ index, function: { arguments: halves[1] } }] });
    }
    yield MIDWAY;
    yield delta({}, finish ?? (truncated ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop'));
    yield data({
      choices: [],
      usage: {
        prompt_tokens: usage.input + usage.cached,
        completion_tokens: usage.output,
        total_tokens: usage.input + usage.cached + usage.output,
        prompt_tokens_details: { cached_tokens: usage.cached },
      },
    });
    yield 'data: [DONE]\n\n';
  },
};

const openaiResponses = {
  path: /\/responses$/,
  key: openaiChat.key,
  tools: (body) => body.tools?.map((tool) => tool.name),
  history: (body) =>
    body.input.map((item) => {
      if (item.type === 'function_call') return { role: 'assistant', calls: [item.call_id] };
      if (item.type === 'function_call_output') {
        return { role: 'tool', results: [{ id: item.call_id, output: textOf(item.output) }] };
      }
      if (item.type !== 'reasoning') return { role: item.role, text: textOf(item.content) };
      return {
        role: 'assistant',
        reasoning: textOf(item.summary),
        signatures: [item.encrypted_content],
      };
    }),
  *frames({ reasoning, signature, pieces, calls, usage, truncated, serial }) {
    const output = [];
    const added = (item) =>
      named('response.output_item.added', { output_index: output.length, item });
    const done = (item) =>
      named('response.output_item.done', { output_index: output.push(item) - 1, item });
    const delta = (kind, item_id, delta, more) =>
      named(`response.${kind}.delta`, { item_id, output_index: output.length, delta, ...more });

    yield named('response.created', {
      response: { id: `resp_${serial}`, created_at: 1, model: 'm' },
    });
    if (reasoning) {
      const item = { type: 'reasoning', id: `rs_${serial}`, encrypted_content: signature };
      yield added(item);
      yield delta('reasoning_summary_text', item.id, reasoning, { summary_index: 0 });
      yield done({ ...item, summary: [{ type: 'summary_text', text: reasoning }] });
    }
    if (pieces.length > 0) {
      const item = { type: 'message', id: `msg_${serial}`, role: 'assistant' };
      yield added({ ...item, content: [] });
      for (const piece of pieces) yield delta('output_text', item.id, piece);
      yield done({ ...item, content: [{ type: 'output_text', text: pieces.join('') }] });
    }
    for (const { id, tool, halves } of calls) {
      const item = { type: 'function_call', id: `fc_${id}`, call_id: id, name: tool };
      yield added({ ...item, arguments: '' });
      yield delta('function_call_arguments', item.id, halves[0]);
      yield MIDWAY;
      yield delta('function_call_arguments', item.id, halves[1]);
      yield done({ ...item, arguments: halves.join(''), status: 'completed' });
    }
    yield MIDWAY;
    yield named(truncated ? 'response.incomplete' : 'response.completed', {
      response: {
        id: `resp_${serial}`,
        incomplete_details: truncated ? { reason: 'max_output_tokens' } : null,
        usage: {
          input_tokens: usage.input + usage.cached,
          input_tokens_details: { cached_tokens: usage.cached },
          output_tokens: usage.output,
          total_tokens: usage.input + usage.cached + usage.output,
        },
      },
    });
  },
};

const anthropic = {
  path: /\/v1\/messages$/,
  key: (headers) => headers['x-api-key'],
  tools: (body) => body.tools?.map((tool) => tool.name),
  history: (body) =>
    body.messages.map(({ role, content }) => {
      const blocks = (type) => list(content).filter((block) => block.type === type);
      return {
        role,
        text: textOf(content),
        calls: blocks('tool_use').map(({ id }) => id),
        results: blocks('tool_result').map((block) => ({
          id: block.tool_use_id,
          output: textOf(block.content),
        })),
        reasoning: blocks('thinking')[0]?.thinking,
        signatures: blocks('thinking').map(({ signature }) => signature),
      };
    }),
  *frames({ reasoning, signature, pieces, calls, usage, truncated, serial }) {
    let index = -1;
    const start = (content_block) =>
      named('content_block_start', { index: ++index, content_block });
    const delta = (delta) => named('content_block_delta', { index, delta });
    const stop = () => named('content_block_stop', { index });

    const counted = { input_tokens: usage.input, cache_read_input_tokens: usage.cached };
    yield named('message_start', {
      message: { id: `msg_${serial}`, role: 'assistant', model: 'm', usage: counted },
    });
    if (reasoning) {
      yield start({ type: 'thinking', thinking: '' });
      yield delta({ type: 'thinking_delta', thinking: reasoning });
      yield delta({ type: 'signature_delta', signature });
      yield stop();
    }
    if (pieces.length > 0) {
      yield start({ type: 'text', text: '' });
      for (const text of pieces) yield delta({ type: 'text_delta', text });
      yield stop();
    }
    for (const { id, tool, halves } of calls) {
      yield start({ type: 'tool_use', id, name: tool, input: {} });
      yield delta({ type: 'input_json_delta', partial_json: halves[0] });
      yield MIDWAY;
      yield delta({ type: 'input_json_delta', partial_json: halves[1] });
      yield stop();
    }
    yield MIDWAY;
    const stop_reason = truncated ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
    yield named('message_delta', {
      delta: { stop_reason },
      usage: { output_tokens: usage.output },
    });
    yield named('message_stop', {});
  },
};

const google = {
  path: /\/v1beta\/models\/.*:streamGenerateContent\?alt=sse$/,
  key: (headers) => headers['x-goog-api-key'],
  tools: (body) => body.tools?.[0].functionDeclarations.map((tool) => tool.name),
  history: (body) =>
    body.contents.map(({ role, parts }) => ({
      role: role === 'model' ? 'assistant' : role,
      text: textOf(parts.filter((part) => !part.thought)),
      calls: parts.flatMap((part) => part.functionCall?.id ?? []),
      results: parts.flatMap(({ functionResponse: result }) =>
        result ? { id: result.id, output: result.response.content ?? result.response.error } : [],
      ),
      reasoning: parts.find((part) => part.thought)?.text,
      signatures: parts.flatMap((part) => part.thoughtSignature ?? []),
    })),
  *frames({ reasoning, signature, pieces, calls, usage, truncated }) {
    const part = (part) => data({ candidates: [{ content: { role: 'model', parts: [part] } }] });
    yield part(reasoning ? { text: reasoning, thought: true } : { text: '' });
    for (const text of pieces) yield part({ text });
    for (const { id, tool, input } of calls) {
      // This format sends a call in one frame, so a cut falls inside that frame.
      const frame = part({
        functionCall: { id, name: tool, args: input },
        thoughtSignature: signature,
      });
      yield frame.slice(0, frame.length >> 1);
      yield MIDWAY;
      yield frame.slice(frame.length >> 1);
    }
    yield MIDWAY;
    yield data({
      candidates: [
        { content: { role: 'model', parts: [] }, finishReason: truncated ? 'MAX_TOKENS' : 'STOP' },
      ],
      usageMetadata: {
        promptTokenCount: usage.input + usage.cached,
        cachedContentTokenCount: usage.cached,
        candidatesTokenCount: usage.output,
      },
    });
  },
};

/** Among the frames, the first of these marks where a stream that is to break does. */
export const MIDWAY = Symbol('midway');

export const FORMATS = {
  'openai-chat': openaiChat,
  'openai-responses': openaiResponses,
  anthropic,
  google,
};
