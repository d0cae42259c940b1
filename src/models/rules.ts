import type { Intent } from '../protocol/intents.ts';
import type { ModelChoice, RoutingRule } from '../protocol/model-config.ts';
import type { Route } from '../protocol/models.ts';

/** The sizes of input from just over `above` to the start of the next band. */
interface Band {
  above: number;
  /** None if no rule matches. */
  choice?: ModelChoice;
}

/** Which rule wins for each size of input, in rising order. */
export function bandsOf(rules: readonly RoutingRule[], agent: string, intent: Intent): Band[] {
  const allows = (condition: string | string[] | undefined, value: string) =>
    [condition ?? value].flat().includes(value);
  const spans = rules
    .filter((rule) => allows(rule.agent, agent) && allows(rule.intent, intent))
    .map(({ above_input_tokens: above = 0, up_to_input_tokens: upTo = Infinity, model }) => {
      return { above, upTo, model };
    });
  const borders = new Set([0, ...spans.flatMap(({ above, upTo }) => [above, upTo])]);
  return [...borders]
    .filter(Number.isFinite)
    .sort((a, b) => a - b)
    .map((above) => {
      const winner = spans.find((span) => span.above <= above && above < span.upTo);
      return { above, choice: winner?.model };
    })
    .filter((band, index, bands) => index === 0 || band.choice !== bands[index - 1]?.choice);
}

/** A conversation grows, so it crosses each border once, and loses a warm cache no more often. */
export function routesForSize(routes: readonly Route[], tokens: number): Route[] {
  const band = routes.findLast((route) => tokens > (route.above_input_tokens ?? -1));
  return routes.filter((route) => route.above_input_tokens === band?.above_input_tokens);
}
