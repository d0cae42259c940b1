import { availableParallelism } from 'node:os';
import type { Outline } from '../blocks/outline.ts';
import type { Source } from './sources.ts';
import type { ParserFunctions } from './threads/parser-thread.ts';
import { type Remote, Thread } from './threads/thread.ts';

export const PARSERS = Math.min(availableParallelism(), 4);
/** With one batch in hand and one waiting, a parser is never idle. */
export const BATCHES_FOR_EACH = 2;
/** The first stays for the next edit. The others are for building an index. */
const IDLE_MS = { first: 5 * 60_000, others: 3000 };

/** The threads that parse, for all projects. One more starts only if the others are busy. */
export class Parsers {
  readonly #threads = Array.from({ length: PARSERS }, (_, index) => {
    const idleMs = index === 0 ? IDLE_MS.first : IDLE_MS.others;
    return new Thread<ParserFunctions>('parser', { idleMs });
  });

  /** Starts one, for files that are yet to be read. */
  prepare(): void {
    this.#next.start();
  }

  outline(path: string, text: string): Promise<Outline> {
    return this.#call((parser) => parser.outline(path, text));
  }

  documents(sources: readonly Source[]): Promise<Uint8Array[]> {
    return this.#call((parser) => parser.documents(sources));
  }

  async close(): Promise<void> {
    await Promise.all(this.#threads.map((thread) => thread.stop()));
  }

  /** WebAssembly that has run out of memory fails from then on, so a thread that throws is ended. */
  #call<Result>(use: (parser: Remote<ParserFunctions>) => Promise<Result>): Promise<Result> {
    const thread = this.#next;
    return thread.call((parser) =>
      use(parser).catch((error) => {
        if (!parser.$closed) void thread.stop();
        throw error;
      }),
    );
  }

  get #next(): Thread<ParserFunctions> {
    const free = this.#threads.find(({ load }) => load < BATCHES_FOR_EACH);
    return free ?? this.#threads.reduce((best, each) => (each.load < best.load ? each : best));
  }
}
