import { closeSync, existsSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { MIB } from '../../protocol/limits.ts';
import type { Sink } from './shell.ts';

const HEAD_BYTES = 4 * MIB;
const TAIL_BYTES = 4 * MIB;

/** Keeps the start and the end of a command's output. The start also goes to disk as it comes. */
export class Output implements Sink {
  readonly #head: Buffer[] = [];
  readonly #tail: Buffer[] = [];
  #headBytes = 0;
  #tailBytes = 0;
  #droppedBytes = 0;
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
      const dropped = this.#tail.shift()?.length ?? 0;
      this.#tailBytes -= dropped;
      this.#droppedBytes += dropped;
    }
  }

  close(): void {
    if (this.#spool !== undefined) closeSync(this.#spool);
  }

  get content(): Buffer {
    const gap = this.#droppedBytes > 0 ? `\n[${this.#droppedBytes} bytes were not kept]\n` : '';
    return Buffer.concat([...this.#head, Buffer.from(gap), ...this.#tail]);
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
