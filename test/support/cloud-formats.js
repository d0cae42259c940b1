// The clouds' formats, in the shape of those in wire-formats.js. Azure's is OpenAI's own.
import { crc32 } from 'node:zlib';
import { FORMATS, MIDWAY } from './wire-formats.js';

const bearer = FORMATS['openai-chat'].key;
const EVENT_STREAM = 'application/vnd.amazon.eventstream';

function number(value, bytes) {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

const withChecksum = (...parts) => {
  const bytes = Buffer.concat(parts);
  return Buffer.concat([bytes, number(crc32(bytes), 4)]);
};

/** One message of AWS's binary event stream. Type 7 is a string. */
function message(kind, type, value) {
  const headers = Buffer.concat(
    Object.entries({ ':message-type': kind, [`:${kind}-type`]: type }).flatMap(([name, text]) => [
      ...[number(name.length, 1), Buffer.from(name)],
      ...[number(7, 1), number(text.length, 2), Buffer.from(text)],
    ]),
  );
  const payload = Buffer.from(JSON.stringify(value));
  const lengths = [16 + headers.length + payload.length, headers.length];
  const prelude = withChecksum(...lengths.map((length) => number(length, 4)));
  return withChecksum(prelude, headers, payload);
}

const bedrock = {
  key: bearer,
  contentType: EVENT_STREAM,
  errorBody: (message) => ({ message }),
};

const bedrockClaude = {
  ...FORMATS.anthropic,
  ...bedrock,
  path: /^\/model\/[^/]+\/invoke-with-response-stream$/,
  *frames(reply) {
    if (reply.exception) return yield message('exception', reply.exception, { message: 'Stop.' });
    for (const frame of FORMATS.anthropic.frames(reply)) {
      if (frame === MIDWAY) yield frame;
      else {
        const json = frame.slice(frame.indexOf('{')).trim();
        yield message('event', 'chunk', { bytes: Buffer.from(json).toString('base64') });
      }
    }
  },
};

const bedrockConverse = {
  ...bedrock,
  path: /^\/model\/[^/]+\/converse-stream$/,
  tools: (body) => body.toolConfig?.tools.map((tool) => tool.toolSpec.name),
  history: (body) =>
    body.messages.map(({ role, content }) => ({
      role,
      text: content.map((block) => block.text ?? '').join(''),
      calls: content.flatMap((block) => block.toolUse?.toolUseId ?? []),
      results: content.flatMap(({ toolResult: result }) =>
        result ? { id: result.toolUseId, output: result.content[0].text } : [],
      ),
      signatures: content.flatMap((block) => block.reasoningContent?.reasoningText.signature ?? []),
    })),
  *frames({ reasoning, signature, pieces, calls, usage, exception }) {
    if (exception) return yield message('exception', exception, { message: 'Stop.' });
    let contentBlockIndex = 0;
    const event = (type, value) => message('event', type, value);
    const delta = (delta) => event('contentBlockDelta', { contentBlockIndex, delta });
    const stop = () => event('contentBlockStop', { contentBlockIndex: contentBlockIndex++ });

    yield event('messageStart', { role: 'assistant' });
    if (reasoning) {
      yield delta({ reasoningContent: { text: reasoning } });
      yield delta({ reasoningContent: { signature } });
      yield stop();
    }
    for (const text of pieces) yield delta({ text });
    if (pieces.length > 0) yield stop();
    for (const { id, tool, halves } of calls) {
      const start = { toolUse: { toolUseId: id, name: tool } };
      yield event('contentBlockStart', { contentBlockIndex, start });
      yield delta({ toolUse: { input: halves[0] } });
      yield MIDWAY;
      yield delta({ toolUse: { input: halves[1] } });
      yield stop();
    }
    yield MIDWAY;
    yield event('messageStop', { stopReason: calls.length > 0 ? 'tool_use' : 'end_turn' });
    yield event('metadata', {
      usage: {
        inputTokens: usage.input,
        cacheReadInputTokens: usage.cached,
        outputTokens: usage.output,
        totalTokens: usage.input + usage.cached + usage.output,
      },
    });
  },
};

const vertexClaude = {
  ...FORMATS.anthropic,
  key: bearer,
  path: /\/publishers\/anthropic\/models\/[^/]+:streamRawPredict$/,
};

const vertexGemini = {
  ...FORMATS.google,
  key: bearer,
  path: /\/publishers\/google\/models\/[^/]+:streamGenerateContent\?alt=sse$/,
  /** Vertex has no ids: calls and results pair up by their order. */
  history({ contents }) {
    const counts = { functionCall: 0, functionResponse: 0 };
    const numbered = (part) => {
      const kind = Object.keys(counts).find((name) => part[name]);
      return kind ? { ...part, [kind]: { ...part[kind], id: ++counts[kind] } } : part;
    };
    return FORMATS.google.history({
      contents: contents.map(({ role, parts }) => ({ role, parts: parts.map(numbered) })),
    });
  },
  frames: (reply) =>
    FORMATS.google.frames({
      ...reply,
      calls: reply.calls.map((call) => ({ ...call, id: undefined })),
    }),
};

export const CLOUD_FORMATS = {
  'bedrock-claude': bedrockClaude,
  'bedrock-converse': bedrockConverse,
  'vertex-claude': vertexClaude,
  'vertex-gemini': vertexGemini,
};
