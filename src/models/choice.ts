import type { Route } from '../protocol/models.ts';
import { ATTEMPTS } from './backoff.ts';
import type { Breaker } from './breaker.ts';
import type { Outage } from './outage.ts';
import { routesForSize } from './rules.ts';
import { fits } from './window.ts';

export interface Option {
  route: Route;
  breaker: Breaker;
}

/** The routes that may take a request of this size, with `favourite` first. */
export function candidatesFor(all: readonly Route[], size: number, favourite?: string): Route[] {
  const routes = routesForSize(all, size);
  const fitting = routes.filter((route) => fits(route, size));
  // If it fits none, the first one's failure says so.
  if (fitting.length === 0) return routes.slice(0, 1);
  return fitting.sort((a, b) => Number(b.name === favourite) - Number(a.name === favourite));
}

/** The first option that is usable, or else the one that will be soonest. None if all refused. */
export function choose(options: readonly Option[], outage: Outage, now: number) {
  // A model may fail on this request alone, which its breaker would not show.
  const rank = ({ route }: Option) => {
    const failures = outage.failures[route.name] ?? 0;
    return failures < ATTEMPTS ? 0 : failures;
  };
  const willing = options
    .filter(({ route }) => !(route.name in outage.refusals))
    .sort((a, b) => rank(a) - rank(b));
  return (
    willing.find(({ breaker }) => breaker.isUsable(now)) ??
    willing.sort((a, b) => a.breaker.until - b.breaker.until)[0]
  );
}
