import { isWithin } from './paths.ts';

/** A shorter wait is not worth telling. */
const LONG_WAIT_MS = 1000;

interface Request {
  names: readonly string[];
  grant(): void;
}

/**
 * Orders the writers on this machine. A name is a real path, which covers all below it, or that of
 * any other shared thing. Leases live in the server, and so end with it, as its commands do.
 */
export class Leases {
  /** In order of arrival, holders included. Nobody passes an earlier request that it overlaps. */
  #line: Request[] = [];

  /** Takes all of the names at once, so that no two holders can wait for each other. */
  async take(
    names: readonly string[],
    signal: AbortSignal,
    onHeldUp?: () => Promise<void>,
  ): Promise<() => void> {
    signal.throwIfAborted();
    const request: Request = { names, grant() {} };
    const release = () => {
      this.#line = this.#line.filter((other) => other !== request);
      this.#advance();
    };
    let telling: Promise<void> | undefined;
    const timer = setTimeout(() => {
      telling = onHeldUp?.().catch(() => {});
    }, LONG_WAIT_MS);
    await new Promise<void>((resolve, reject) => {
      const leave = () => {
        release();
        reject(signal.reason);
      };
      signal.addEventListener('abort', leave);
      request.grant = () => {
        signal.removeEventListener('abort', leave);
        resolve();
      };
      this.#line.push(request);
      this.#advance();
    }).finally(() => {
      clearTimeout(timer);
      return telling;
    });
    return release;
  }

  #advance(): void {
    for (const request of this.#line) {
      if (this.#line.find((other) => other === request || overlap(other, request)) === request) {
        request.grant();
      }
    }
  }
}

function overlap(a: Request, b: Request): boolean {
  return a.names.some((one) => b.names.some((two) => isWithin(one, two) || isWithin(two, one)));
}
