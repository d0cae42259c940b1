import type { VectorStatus } from '../../protocol/embeddings-config.ts';
import type { SearchHit } from '../../protocol/index-methods.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Outline } from '../blocks/outline.ts';
import type { IndexService, IndexSettings } from './service.ts';

/** The index of each project, and the threads that keep parsing off the event loop. */
export class Indexes {
  #service?: Promise<IndexService>;

  constructor(private readonly settings: IndexSettings = {}) {}

  /** Loaded on first use, so that a server that never searches pays nothing for it. */
  service(): Promise<IndexService> {
    this.#service ??= import('./service.ts').then(
      ({ IndexService }) => new IndexService(this.settings),
    );
    return this.#service;
  }

  /** The blocks that answer a query in words, best first. */
  async search(
    workspace: Workspace,
    { query, limit }: { query: string; limit: number },
    signal: AbortSignal,
  ): Promise<SearchHit[]> {
    const root = { real: workspace.spec.root, host: workspace.folder };
    const index = await (await this.service()).fresh(workspace, root, signal);
    return (await index.rank({ text: query, limit, scope: { under: '' } })).ranked;
  }

  async outline(path: string, text: string): Promise<Outline> {
    return (await this.service()).parsers.outline(path, text);
  }

  /** How the last work on vectors ended, if there was any. */
  async lastVectors(): Promise<VectorStatus | undefined> {
    return (await this.#service)?.lastVectors;
  }

  async close(): Promise<void> {
    await (await this.#service)?.close();
  }
}
