import type { IndexStatus, SearchHit } from '../../protocol/index-methods.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { LineHit, Lines } from '../matches.ts';
import type { Scope } from '../scope.ts';
import { type Folder, OpenIndexes } from './open-indexes.ts';
import { Parsers } from './parsers.ts';

export interface IndexSettings {
  /** Without one, nothing is kept on disk. */
  stateFolder?: string;
}

/** A folder's index, as it was just brought up to date. Paths are named from that folder. */
export interface FreshIndex {
  covers(path: string): boolean;
  rank(query: string, limit: number, scope: Scope): Promise<SearchHit[]>;
  lines(text: string, scope: Scope): Promise<Lines>;
  blocksAround(lines: readonly LineHit[], limit: number): Promise<SearchHit[]>;
}

/** Joins the indexes to the threads that they share. */
export class IndexService {
  readonly parsers = new Parsers();
  readonly #open: OpenIndexes;

  constructor({ stateFolder }: IndexSettings) {
    this.#open = new OpenIndexes(this.parsers, stateFolder && `${stateFolder}/index`);
  }

  /** The signal ends the wait. The work goes on, for the next search. */
  async fresh(workspace: Workspace, folder: Folder, signal?: AbortSignal): Promise<FreshIndex> {
    signal?.throwIfAborted();
    const index = this.#open.of(workspace, folder);
    await unlessAborted(index.refresh(workspace.masker.knowledge.values), signal);
    return {
      covers: (path) => index.covers(path),
      rank: (...query) => index.ask((contents) => contents.rank(...query)),
      lines: (...query) => index.ask((contents) => contents.lines(...query)),
      blocksAround: (...query) => index.ask((contents) => contents.blocksAround(...query)),
    };
  }

  isRefused(workspace: Workspace, folder: Folder): boolean {
    return this.#open.isRefused(workspace, folder);
  }

  async build(workspace: Workspace, folder: Folder): Promise<IndexStatus> {
    await this.fresh(workspace, folder);
    await this.#open.of(workspace, folder).save();
    return this.status(workspace, folder);
  }

  async status(workspace: Workspace, folder: Folder): Promise<IndexStatus> {
    const holdings = await this.#open.of(workspace, folder).ask((contents) => contents.holdings());
    return { folder: folder.real, ...holdings };
  }

  async close(): Promise<void> {
    await this.#open.close();
    await this.parsers.close();
  }
}

function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
