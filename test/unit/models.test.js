import { expect, test } from 'vitest';
import { liftWrittenCalls } from '../../src/agents/written-calls.ts';
import { priceUsage } from '../../src/models/cost.ts';
import { classify, ModelFailure } from '../../src/models/failure.ts';
import { networkFor } from '../../src/models/network.ts';

test('Retry-After is read in seconds and as a date, up to a day', () => {
  const wait = (value) =>
    classify({ statusCode: 429, responseHeaders: { 'retry-after': value } }, {}).details
      .retryAfterMs;
  expect([wait('7'), wait('soon'), wait('Thu, 01 Jan 1970 00:00:00 GMT')]).toEqual([
    7000,
    undefined,
    0,
  ]);
  expect(wait('1e300')).toBe(86_400_000);
});

test('cost follows the tier, and is unknown without a price or a count', () => {
  const price = {
    input: 1,
    output: 10,
    cache_read: 0.1,
    tiers: [{ above_input_tokens: 1e6, input: 2, output: 20 }],
  };
  const cost = (total, rates) =>
    priceUsage(
      { inputTokens: { total, cacheRead: 5e5, cacheWrite: 1e5 }, outputTokens: { total: 1e5 } },
      rates,
    ).cost_usd;
  expect([cost(1e6, price), cost(2e6, price), cost(1e6), cost(undefined, price)]).toEqual([
    1.55,
    6,
    null,
    null,
  ]);
});

test.each([
  ['https://api.example.com', '', true],
  ['https://api.example.com', 'other.com, .example.com', false],
  ['https://api.example.com', 'EXAMPLE.com:443', false],
  ['https://api.example.com', 'ample.com,example.com:8443', true],
  ['https://api.example.com', '*', false],
  ['https://localhost:8443', '', false],
  ['http://api.example.com', '', false],
])('%s with NO_PROXY=%s uses HTTPS_PROXY: %s', (url, NO_PROXY, used) => {
  expect(networkFor(url, { HTTPS_PROXY: 'proxy:3128', NO_PROXY }).proxy).toBe(
    used ? 'http://proxy:3128' : undefined,
  );
});

const CALL = JSON.stringify({ name: 'write_file', arguments: { content: '```js\nx\n```' } });
const TAGGED = `<tool_call>\n${CALL}\n</tool_call>`;

test.each([
  [CALL, 1],
  [`Let me write it.\n${TAGGED}\n${TAGGED}`, 2],
  [`<tool_call>${CALL}`, 1],
  [`You could send ${CALL} for that.`, 0],
  [`\`\`\`json\n${CALL}\n\`\`\``, 0],
  [`Like so:\n\`\`\`\n${TAGGED}\n${TAGGED}\n\`\`\``, 0],
  [`Like so:\n~~~\n${TAGGED}`, 0],
  [`> ${TAGGED.replaceAll('\n', ' ')}`, 0],
  ['Write `<tool_call>{"name":"write_file","arguments":{}}</tool_call>`.', 0],
  [TAGGED.replace('write_file', 'unknown'), 1],
  [`<tool_call>${CALL.slice(0, -1)}`, 1],
])('the text %j holds %i calls', (text, count) => {
  const content = liftWrittenCalls([{ type: 'text', text }], ['write_file']);
  expect(content.filter(({ type }) => type === 'call')).toHaveLength(count);
});

test('an error inside a stream is classed by its code, and a verdict of ours survives wrapping', () => {
  const errors = [
    { code: 400 },
    { code: 'context_length_exceeded', type: 'invalid_request_error' },
    { code: 503 },
    { code: 'overloaded' },
    { cause: new ModelFailure('endless', 'permanent') },
  ];
  expect(errors.map((error) => classify(error, {}).kind)).toEqual([
    'permanent',
    'permanent',
    'transient',
    'transient',
    'permanent',
  ]);
});
