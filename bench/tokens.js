import { encode } from 'gpt-tokenizer/encoding/o200k_base';

const tokensOf = (text) => encode(text, { disallowedSpecial: new Set() });
export const countTokens = (text) => tokensOf(text).length;

const NOT_READ = new Set(['type', 'id', 'call_id', 'tool_call_id']);

/** The tokens of an OpenAI request of either format: tool schemas as compact JSON, and all text. */
function tokensOfRequest(body) {
  const messages = body.messages ?? body.input;
  const tools = [...(body.tools ?? []), ...messages.flatMap((message) => message.tools ?? [])];
  const texts = [
    body.instructions ?? '',
    ...messages.filter(({ tools }) => !tools).flatMap(textsIn),
  ];
  return tokensOf(JSON.stringify(tools)).concat(tokensOf(texts.join('\n')));
}

export const countRequest = (body) => tokensOfRequest(body).length;

const PRICE = { cached: 0.1, fresh: 1.25 };

/** The input tokens of requests in a row, and their cost if what each shares with the last is cached. */
export function billFor(bodies) {
  const bill = { requests: bodies.length, tokens: 0, cost: 0 };
  let previous = [];
  for (const tokens of bodies.map(tokensOfRequest)) {
    let cached = 0;
    while (cached < tokens.length && tokens[cached] === previous[cached]) cached++;
    bill.tokens += tokens.length;
    bill.cost += cached * PRICE.cached + (tokens.length - cached) * PRICE.fresh;
    previous = tokens;
  }
  return bill;
}

function textsIn(value) {
  if (typeof value === 'string') return [value];
  return Object.entries(value ?? {}).flatMap(([key, inner]) =>
    NOT_READ.has(key) ? [] : textsIn(inner),
  );
}
