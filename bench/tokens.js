import { countTokens as count } from 'gpt-tokenizer/encoding/o200k_base';

export const countTokens = (text) => count(text, { disallowedSpecial: new Set() });

const NOT_READ = new Set(['type', 'id', 'call_id', 'tool_call_id']);

/** The tokens of an OpenAI request of either format: tool schemas as compact JSON, and all text. */
export function countRequest(body) {
  const messages = body.messages ?? body.input;
  const tools = [...(body.tools ?? []), ...messages.flatMap((message) => message.tools ?? [])];
  const texts = [
    body.instructions ?? '',
    ...messages.filter(({ tools }) => !tools).flatMap(textsIn),
  ];
  return countTokens(JSON.stringify(tools)) + countTokens(texts.join('\n'));
}

function textsIn(value) {
  if (typeof value === 'string') return [value];
  return Object.entries(value ?? {}).flatMap(([key, inner]) =>
    NOT_READ.has(key) ? [] : textsIn(inner),
  );
}
