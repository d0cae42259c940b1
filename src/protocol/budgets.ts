import * as z from 'zod';

const amount = z.number().positive();

export const Budget = z.strictObject({
  usd: amount.describe('What calls with a known price cost.'),
  tokens: amount.describe('In and out, cached ones too.'),
  steps: amount.describe('Model calls.'),
  minutes: amount.describe('Of work. Waits for a person, a worker or a retry do not count.'),
});
export type Budget = z.infer<typeof Budget>;

function budget({ usd, tokens, steps, minutes }: Budget, description: string) {
  const { shape } = Budget;
  return z
    .strictObject({
      usd: shape.usd.default(usd),
      tokens: shape.tokens.default(tokens),
      steps: shape.steps.default(steps),
      minutes: shape.minutes.default(minutes),
    })
    .prefault({})
    .describe(description);
}

export const Budgets = z.strictObject({
  task: budget({ usd: 20, tokens: 40e6, steps: 1000, minutes: 240 }, 'With all of its children.'),
  user: budget({ usd: 200, tokens: 1e9, steps: 50e3, minutes: 10e3 }, 'For a day, in UTC.'),
  team: budget({ usd: 2000, tokens: 10e9, steps: 500e3, minutes: 100e3 }, 'For a day, in UTC.'),
});
export type Budgets = z.infer<typeof Budgets>;
