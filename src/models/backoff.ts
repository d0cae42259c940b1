/** A try and three retries. After so many failures in a row, a model counts as down. */
export const ATTEMPTS = 4;
export const FIRST_WAIT_MS = 1000;
export const LONGEST_WAIT_MS = 60_000;

/** The wait after this many failures: 1, 2, 4 s and so on, up to a minute. */
export function backoffMs(failures: number): number {
  return failures === 0 ? 0 : Math.min(FIRST_WAIT_MS * 2 ** (failures - 1), LONGEST_WAIT_MS);
}
