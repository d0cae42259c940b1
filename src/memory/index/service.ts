import { join } from 'node:path';
import { readKey } from '../../models/credentials.ts';
import type { EmbeddingsConfig, VectorStatus } from '../../protocol/embeddings-config.ts';
import type { Environment } from '../../protocol/environment.ts';
import { AgencyError } from '../../protocol/errors.ts';
import type { IndexStatus, SearchHit } from '../../protocol/index-methods.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { LineHit, Lines } from '../matches.ts';
import type { Scope } from '../scope.ts';
import type { Answer, Question } from './catalogue.ts';
import { type EmbeddingSetup, keyVariableOf, setupOf } from './embedding-setup.ts';
import { type Folder, OpenIndexes } from './open-indexes.ts';
import { Parsers } from './parsers.ts';

export interface IndexSettings {
  /** Without one, nothing is kept on disk, and there are no vectors. */
  stateFolder?: string;
  /** Asked at each search, so that a change needs no restart. */
  embeddings?(): EmbeddingsConfig;
}

/** A folder's index, as it was just brought up to date. Paths are named from that folder. */
export interface FreshIndex {
  covers(path: string): boolean;
  rank(question: Question): Promise<Answer>;
  lines(text: string, scope: Scope): Promise<Lines>;
  blocksAround(lines: readonly LineHit[], limit: number): Promise<SearchHit[]>;
}

/** Joins the indexes to the threads that they share. */
export class IndexService {
  readonly parsers = new Parsers();
  /** How the last work on any index's vectors ended. */
  lastVectors?: VectorStatus;
  readonly #open: OpenIndexes;

  constructor(private readonly settings: IndexSettings) {
    const { stateFolder } = settings;
    const onVectors = (status: VectorStatus) => {
      if (status.fault || status.files > 0) this.lastVectors = status;
    };
    const shared = { parsers: this.parsers, onVectors };
    this.#open = new OpenIndexes(shared, stateFolder && join(stateFolder, 'index'));
  }

  /** The signal ends the wait. The work goes on, for the next search. */
  async fresh(workspace: Workspace, folder: Folder, signal?: AbortSignal): Promise<FreshIndex> {
    signal?.throwIfAborted();
    const index = this.#open.of(workspace, folder);
    const { env } = workspace;
    const setup = this.#setupFor(env);
    const key = readKey(setup.env, keyVariableOf(setup.config) ?? '');
    index.embedding = () => this.#setupFor(env);
    await unlessAborted(index.refresh(workspace.masker.knowledge.values.concat(key ?? [])), signal);

    const ask: typeof index.ask = (use) => unlessAborted(index.ask(use), signal);
    return {
      covers: (path) => index.covers(path),
      rank: (question) => ask((contents) => contents.rank(question, setup)),
      lines: (...query) => ask((contents) => contents.lines(...query)),
      blocksAround: (...query) => ask((contents) => contents.blocksAround(...query)),
    };
  }

  isRefused(workspace: Workspace, folder: Folder): boolean {
    return this.#open.isRefused(workspace, folder);
  }

  /** Waits for the vectors too, and tries again for a model that has failed. */
  async build(workspace: Workspace, folder: Folder): Promise<IndexStatus> {
    await this.fresh(workspace, folder);
    const index = this.#open.of(workspace, folder);
    await Promise.all([index.save(), index.embed(this.#setupFor(workspace.env), true)]);
    return this.status(workspace, folder);
  }

  async status(workspace: Workspace, folder: Folder): Promise<IndexStatus> {
    const index = this.#open.peek(workspace, folder);
    const setup = index?.embedding?.();
    if (!index || !setup) {
      throw new AgencyError('not_found', `No index of ${folder.real} is open. Search or build it.`);
    }
    return { folder: folder.real, ...(await index.ask((contents) => contents.holdings(setup))) };
  }

  async close(): Promise<void> {
    await this.#open.close();
    await this.parsers.close();
  }

  #setupFor(env: Environment): EmbeddingSetup {
    const { stateFolder = '', embeddings } = this.settings;
    return setupOf((stateFolder && embeddings?.()) || 'off', stateFolder, env);
  }
}

function unlessAborted<Result>(work: Promise<Result>, signal?: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal?.reason);
    if (signal?.aborted) abort();
    signal?.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort));
  });
}
