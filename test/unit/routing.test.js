import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { bandsOf, routesForSize } from '../../src/models/rules.ts';
import { read } from '../support/scripted-model.js';
import { chain, modelsFor, Stage, scripted } from '../support/turns.js';

const namesOf = (config, wish) => modelsFor(config, wish).routes.map(({ name }) => name);

describe('routing rules', () => {
  const config = {
    models: { default: 'ollama/usual', reviewer: 'ollama/own' },
    routing: [
      { intent: 'summary', model: 'ollama/cheap' },
      {
        agent: ['coder', 'fixer'],
        intent: 'change',
        up_to_input_tokens: 8000,
        model: 'ollama/fast',
      },
      { agent: 'coder', model: { primary: 'ollama/strong', fallback: ['ollama/spare'] } },
    ],
  };

  test.each([
    [{ agent: 'coder', intent: 'summary' }, ['cheap']],
    [{ agent: 'coder', intent: 'change' }, ['fast', 'strong', 'spare']],
    [{ agent: 'fixer', intent: 'change' }, ['fast', 'usual']],
    [{ agent: 'coder', intent: 'debug' }, ['strong', 'spare']],
    [{ agent: 'reviewer', intent: 'review' }, ['own']],
    [{ agent: 'coder', intent: 'summary', model: 'ollama/named' }, ['named']],
    [{ agent: 'fixer', intent: 'summary', model: 'ollama/strong' }, ['strong', 'spare']],
  ])('give %j the models %j', (wish, names) => {
    expect(namesOf(config, wish)).toEqual(names.map((name) => `ollama/${name}`));
  });

  test('need no default if they leave nothing to it', () => {
    expect(namesOf({ routing: [{ model: 'ollama/all' }] })).toEqual(['ollama/all']);
  });

  test('pick, for any size, the first that matches', () => {
    const size = fc.integer({ min: 1, max: 12 });
    const bound = fc.option(size, { nil: undefined });
    const rules = fc.array(fc.record({ above_input_tokens: bound, up_to_input_tokens: bound }));
    fc.assert(
      fc.property(rules, size, (conditions, tokens) => {
        const numbered = conditions.map((rule, model) => ({ ...rule, model }));
        const routes = bandsOf(numbered, 'coder', 'change').map(({ above, choice }) => ({
          choice,
          above_input_tokens: above || undefined,
        }));
        const first = numbered.find(
          ({ above_input_tokens: above = 0, up_to_input_tokens: upTo = 99 }) =>
            above < tokens && tokens <= upTo,
        );
        expect(routesForSize(routes, tokens).map(({ choice }) => choice)).toEqual([first?.model]);
      }),
    );
  });

  test('move a growing conversation once', async () => {
    const talkative = () => ({ text: 'word '.repeat(200), ...read('f') });
    const { providers } = chain(await scripted(talkative), await scripted(talkative));
    const routing = [{ up_to_input_tokens: 500, model: 'a/model' }, { model: 'b/model' }];
    const task = new Stage().task({ providers, routing });
    const used = [];
    for (let count = 0; count < 5; count++) used.push((await task.step()).model[0]);
    expect(used.join('')).toBe('aabbb');
  });
});

test('overrides reach fallbacks and rule targets, and an entry has the last word', () => {
  const price = { input: 1, output: 2 };
  const { routes } = modelsFor(
    {
      models: { default: { primary: 'ollama/a', fallback: ['ollama/b'], context_window: 10 } },
      routing: [{ above_input_tokens: 5, model: 'openai/gpt-4.1' }],
      model_overrides: {
        'ollama/a': { context_window: 20, price },
        'ollama/b': { max_output_tokens: 30, style: 'creative' },
        'openai/gpt-4.1': { price },
      },
    },
    { env: { OPENAI_API_KEY: 'k' } },
  );
  expect(routes.map((r) => [r.context_window, r.max_output_tokens, r.price, r.style])).toEqual([
    [10, undefined, price, 'balanced'],
    [undefined, 30, undefined, 'creative'],
    [1_047_576, 32_000, price, 'balanced'],
  ]);
});

test("a template wraps the agent's instructions for its own model alone", async () => {
  const [first, second] = [await scripted([{ status: 404 }]), await scripted()];
  const model_overrides = { 'b/model': { prompt_template: '/no_think\n{{instructions}}\nBye.' } };
  const task = new Stage().task({ ...chain(first, second), model_overrides });
  task.agent.instructions = "Mind $& and $'.";
  await task.step();
  expect([first, second].map(({ requests }) => requests[0].history[0].text)).toEqual([
    "Mind $& and $'.",
    "/no_think\nMind $& and $'.\nBye.",
  ]);
});

test.each([
  ['openai-chat', 'qwen3-coder', 'precise', { temperature: 0 }],
  ['openai-chat', 'qwen3-coder', 'balanced', {}],
  ['openai-chat', 'qwen3-coder', 'creative', { temperature: 1 }],
  ['openai-chat', 'anthropic/claude-sonnet-4.5', 'precise', { temperature: 0 }],
  ['openai-chat', 'openai/gpt-6.2-sol', 'precise', { effort: 'high' }],
  ['openai-responses', 'gpt-4.1', 'precise', { temperature: 0 }],
  ['openai-responses', 'gpt-6.2-sol', 'precise', { effort: 'high' }],
  ['openai-responses', 'o3', 'creative', {}],
  ['anthropic', 'claude-haiku-4-5', 'precise', { temperature: 0 }],
  ['anthropic', 'claude-sonnet-5-6', 'precise', { effort: 'high' }],
  ['anthropic', 'claude-sonnet-5-6', 'creative', {}],
  ['bedrock', 'us.anthropic.claude-opus-4-7', 'precise', { effort: 'high' }],
  ['google', 'gemini-2.5-pro', 'precise', { temperature: 0 }],
  ['google', 'gemini-4-argon', 'precise', { effort: 'high' }],
])('on %s, %s is made %s by %j', async (api, name, style, expected) => {
  const model = await scripted();
  const providers = { p: { api, base_url: model.url, region: 'us-east-1' } };
  await new Stage()
    .task({ providers, models: { default: { primary: `p/${name}`, style } } })
    .step();
  const { raw } = model.requests[0];
  const sent = (field) => JSON.parse(raw.match(`${field}":([^,}]+)`)?.[1] ?? 'null') ?? undefined;
  expect({
    temperature: sent('temperature'),
    effort: sent('(?:effort|thinkingLevel)'),
  }).toEqual(expected);
});
