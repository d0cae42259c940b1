import { MIB } from '../protocol/limits.ts';
import type { Pin } from './eviction.ts';
import { sha256 } from './hashes.ts';
import type { Claim, Content, Quota } from './quota.ts';
import { encodeTree, type StoredTree } from './stored-trees.ts';

const UNSAVED = { rows: 1000, bytes: 4 * MIB };

/** Stores one snapshot. Nothing that was added is evicted before the draft is closed. */
export class Draft {
  /** The contents that the quota had no room for. */
  readonly refused: Claim[] = [];
  readonly #pin: Pin;
  readonly #trees = new Set<string>();
  #unsaved: Content[] = [];
  #unsavedBytes = 0;

  constructor(
    private readonly quota: Quota,
    teamId: string,
  ) {
    this.#pin = { teamId, hashes: new Set() };
    quota.pins.add(this.#pin);
  }

  get shouldFlush(): boolean {
    return this.#unsaved.length >= UNSAVED.rows || this.#unsavedBytes >= UNSAVED.bytes;
  }

  addFile(content: Buffer, hash = sha256(content)): string {
    if (!this.#pin.hashes.has(hash)) this.#add(hash, content, false);
    return hash;
  }

  addTree(tree: StoredTree): string {
    const content = encodeTree(tree);
    const hash = sha256(content);
    // A file with the same content may have been refused.
    if (!this.#trees.has(hash)) this.#add(hash, content, true);
    this.#trees.add(hash);
    return hash;
  }

  async flush(): Promise<void> {
    const contents = this.#unsaved;
    if (contents.length === 0) return;
    this.#unsaved = [];
    this.#unsavedBytes = 0;
    const refused = await this.quota.save(this.#pin.teamId, contents);
    for (const { hash, size, isTree } of refused) this.refused.push({ hash, size, isTree });
  }

  /** From here on all of the snapshot is protected, with what it shares with earlier ones. */
  async finish(snapshot: string): Promise<void> {
    await this.flush();
    this.#pin.snapshot = snapshot;
    this.#pin.hashes.clear();
    this.#trees.clear();
  }

  close(): void {
    this.quota.pins.delete(this.#pin);
  }

  #add(hash: string, content: Buffer, isTree: boolean): void {
    this.#pin.hashes.add(hash);
    this.#unsaved.push({ hash, content, size: content.length, isTree });
    this.#unsavedBytes += content.length;
  }
}
