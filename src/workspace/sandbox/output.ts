import { closeSync, existsSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { MIB } from '../../protocol/limits.ts';
import type { Sink } from './shell.ts';

const HEAD_BYTES = 4 * MIB;
const TAIL_BYTES = 4 * MIB;
const MIDDLE_BYTES = 2 * MIB;
/** Coarse and quick, since a flood passes through it. The digest looks closer. */
const FAILURE = /FAIL|not ok|AssertionError|Traceback|panic|[✖✗✕×] /;

/**
 * Keeps the start and the end of a command's output, and the first failures between them. The start
 * also goes to disk as it comes.
 */
export class Output implements Sink {
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #headBytes = 0;
  #tailBytes = 0;
  #droppedBytes = 0;
  #afterFailure = false;
  #spool?: number;

  constructor(private readonly spoolFile: string) {}

  static recover(spoolFile: string): Buffer {
    return existsSync(spoolFile) ? readFileSync(spoolFile) : Buffer.alloc(0);
  }

  static discard(spoolFile: string): void {
    rmSync(spoolFile, { force: true });
  }

  write(chunk: Buffer): void {
    if (chunk.length === 0) return;
    if (this.#headBytes < HEAD_BYTES) {
      this.#head.push(chunk);
      this.#headBytes += chunk.length;
      this.#save(chunk);
      return;
    }
    this.#tail.push(chunk);
    this.#tailBytes += chunk.length;
    while (this.#tailBytes > TAIL_BYTES) {
      const oldest = this.#tail.shift() as Buffer;
      this.#tailBytes -= oldest.length;
      this.#sift(oldest);
    }
  }

  close(): void {
    if (this.#spool !== undefined) closeSync(this.#spool);
  }

  get content(): Buffer {
    return Buffer.concat([...this.#head, this.#gap, ...this.#tail]);
  }

  get #gap(): Buffer {
    return Buffer.from(
      this.#droppedBytes > 0 ? `\n[${this.#droppedBytes} bytes were not kept]\n` : '',
    );
  }

  /** A failure's message may go on in the next chunk, so that stays too. */
  #sift(chunk: Buffer): void {
    const hasRoom = this.#headBytes < HEAD_BYTES + MIDDLE_BYTES;
    const failed = hasRoom && FAILURE.test(String(chunk));
    if (failed || this.#afterFailure) {
      this.#head.push(this.#gap, chunk);
      this.#headBytes += chunk.length;
      this.#droppedBytes = 0;
    } else this.#droppedBytes += chunk.length;
    this.#afterFailure = failed;
  }

  #save(chunk: Buffer): void {
    try {
      this.#spool ??= openSync(this.spoolFile, 'w', 0o600);
      writeSync(this.#spool, chunk);
    } catch {
      // The copy on disk serves only after a crash. A full disk must not cause one.
    }
  }
}
