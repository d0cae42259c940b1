import { Watch } from './watch.ts';

/** Keeps a watch on a folder between scans, and replaces one that can no longer tell. */
export class Lookout {
  /** For the next scan to add its paths to. */
  watch?: Watch;

  /** What may have changed since the last call, or nothing if the whole folder must be scanned. */
  async changed(root: string, worthWatching: boolean): Promise<Set<string> | undefined> {
    const changed = this.watch?.changed();
    if (!changed && worthWatching && !this.watch?.refused) {
      this.close();
      this.watch = await Watch.start(root);
    }
    return changed;
  }

  close(): void {
    this.watch?.close();
    this.watch = undefined;
  }
}
