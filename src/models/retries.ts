const ATTEMPTS_IN_A_ROW = 4;
const ATTEMPTS_BEFORE_ASKING = 16;
const LONGEST_BACKOFF_MS = 60_000;
const LONGEST_WAIT_MS = 15 * 60_000;

/** Each route gets a try and three retries, then the next one does, and so on round. */
export function routeIndex(first: number, failures: number, routes: number): number {
  return (first + Math.floor(failures / ATTEMPTS_IN_A_ROW)) % routes;
}

/** The wait after this many failures in a row, or nothing when it is time to ask a person. */
export function retryDelayMs(
  failures: number,
  routes: number,
  retryAfterMs?: number,
): number | undefined {
  if (failures >= Math.max(ATTEMPTS_BEFORE_ASKING, routes * ATTEMPTS_IN_A_ROW)) return undefined;

  const routesTried = Math.min(Math.floor(failures / ATTEMPTS_IN_A_ROW), routes - 1);
  const sinceSwitch = failures - routesTried * ATTEMPTS_IN_A_ROW;
  if (sinceSwitch === 0) return 0;

  const delay = retryAfterMs ?? Math.min(1000 * 2 ** (sinceSwitch - 1), LONGEST_BACKOFF_MS);
  return delay <= LONGEST_WAIT_MS ? delay : undefined;
}
