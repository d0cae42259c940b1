import { createRequire } from 'node:module';
import { type MessagePort, parentPort, Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import { AgencyError, codeOf, messageOf } from '../../../protocol/errors.ts';
import { trimHeap } from './trim.ts';

const TRIM_AFTER_MS = 1000;
/** Past its limit a thread ends, and the server goes on. V8 is the thriftier, the lower these are. */
const HEAP = { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 12 };

/** The functions of the other side, each of which returns a promise. */
export type Remote<Functions extends object> = BirpcReturn<Functions, object>;

export interface ThreadOptions {
  /** The thread's `workerData`. */
  data?: unknown;
  /** What the thread may call. */
  offers?: object;
  /** It ends after this long without a call. */
  idleMs?: number;
  /** For whoever keeps state in it, when it has crashed. */
  onCrash?(error: Error): void;
}

/** Node 20 cannot run TypeScript, so even code that is run from `src` starts the built program. */
export function programOf(name: string): string {
  return createRequire(import.meta.url).resolve(`#dist/${name}-thread`);
}

/** In a thread: answers the server's calls, and returns what the server offers. */
export function serve<Offered extends object>(functions: object): Remote<Offered> {
  return connect(parentPort as MessagePort, functions);
}

/** A worker thread that a call starts if none runs. */
export class Thread<Functions extends object> {
  /** How many calls are open. */
  load = 0;
  #running?: { worker: Worker; remote: Remote<Functions> };
  #idle?: NodeJS.Timeout;

  constructor(
    private readonly name: string,
    private readonly options: ThreadOptions,
  ) {}

  async call<Result>(use: (remote: Remote<Functions>) => Promise<Result>): Promise<Result> {
    clearTimeout(this.#idle);
    const { worker, remote } = this.start();
    this.load++;
    worker.ref();
    try {
      return await use(remote);
    } finally {
      if (--this.load === 0) this.#rest();
    }
  }

  /** Lets the thread load its code while the caller does something else. */
  start() {
    if (this.#running) return this.#running;
    const worker = new Worker(programOf(this.name), {
      workerData: this.options.data,
      env: {},
      execArgv: [],
      resourceLimits: HEAP,
    });
    const running = { worker, remote: connect<Functions>(worker, this.options.offers ?? {}) };
    const crashed = (what: string) => {
      if (this.#running !== running) return;
      const error = this.#failure(`${what}. Try again`);
      void this.stop(error);
      this.options.onCrash?.(error);
    };
    worker.on('exit', (code) => crashed(`ended with code ${code}`));
    worker.on('error', (error) => {
      const full = codeOf(error) === 'ERR_WORKER_OUT_OF_MEMORY';
      crashed(full ? 'ran out of memory' : `crashed (${messageOf(error)})`);
    });
    this.#running = running;
    this.#rest();
    return running;
  }

  async stop(reason = this.#failure('was stopped')): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    clearTimeout(this.#idle);
    running?.remote.$close(reason);
    if (!running) return;
    await running.worker.terminate();
    // A server that is stopping does not wait for this.
    setTimeout(trimHeap, TRIM_AFTER_MS).unref();
  }

  #failure(what: string): Error {
    return new AgencyError('unavailable', `The ${this.name} thread ${what}.`);
  }

  #rest(): void {
    const { idleMs } = this.options;
    clearTimeout(this.#idle);
    this.#running?.worker.unref();
    if (!idleMs) return;
    this.#idle = setTimeout(() => this.load === 0 && void this.stop(), idleMs).unref();
  }
}

function connect<Functions extends object>(port: MessagePort | Worker, functions: object) {
  return createBirpc<Functions, object>(functions, {
    post: (message) => port.postMessage(message),
    on: (listener) => port.on('message', listener),
    bind: 'functions',
    timeout: -1,
  });
}
