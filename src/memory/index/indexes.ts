import type { SearchHit } from '../../protocol/index-methods.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Outline, outlineOf } from '../blocks/outline.ts';

/** The index of each project, and the threads that keep parsing off the event loop. */
export class Indexes {
  /** The blocks that answer a query in words, best first. */
  async search(
    _workspace: Workspace,
    _request: { query: string; limit: number },
    _signal: AbortSignal,
  ): Promise<SearchHit[]> {
    return [];
  }

  outline(path: string, text: string): Promise<Outline> {
    return outlineOf(path, text);
  }

  /** The cosine of each of `others` to `text`, if an embedding model is ready. */
  async similarity(_text: string, _others: readonly string[]): Promise<number[] | undefined> {
    return undefined;
  }

  async close(): Promise<void> {}
}
