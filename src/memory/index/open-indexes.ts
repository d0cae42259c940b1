import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgencyError } from '../../protocol/errors.ts';
import { sha256 } from '../../store/hashes.ts';
import { isWithin, repositoryTop } from '../../workspace/paths.ts';
import { isHome } from '../../workspace/secrets.ts';
import type { Location, Workspace } from '../../workspace/workspace.ts';
import { FolderIndex, type Shared } from './folder-index.ts';

const TEND_EVERY_MS = 1000;
const IDLE_MS = 5 * 60_000;
/** Beyond these, an index is closed as soon as it has no search to answer. */
const KEPT = 4;
/** A folder that is no repository may be all of someone's files, and is given up on sooner. */
const MAX_FILES = { repository: 100_000, other: 20_000 };

export type Folder = Pick<Location, 'real' | 'host'>;

/** One index for each team and folder, for as long as it is in use. */
export class OpenIndexes {
  /** In the order of their last use. */
  readonly #open = new Map<string, { index: FolderIndex; usedAt: number }>();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly shared: Shared,
    private readonly cacheFolder?: string,
  ) {}

  /** It may be out of date, or still empty. */
  of(workspace: Workspace, folder: Folder): FolderIndex {
    const key = keyOf(workspace, folder);
    const known = this.#open.get(key)?.index;
    const index = known && !known.ending ? known : this.#make(workspace, folder);
    this.#open.delete(key);
    this.#open.set(key, { index, usedAt: performance.now() });
    this.#timer ??= setInterval(() => this.#tend(), TEND_EVERY_MS).unref();
    return index;
  }

  /** Opens none, and does not count as a use. */
  peek(workspace: Workspace, folder: Folder): FolderIndex | undefined {
    return this.#open.get(keyOf(workspace, folder))?.index;
  }

  /** Whether the folder was lately found too large. */
  isRefused(workspace: Workspace, folder: Folder): boolean {
    const ending = this.peek(workspace, folder)?.ending;
    return (ending as AgencyError | undefined)?.kind === 'too_large';
  }

  async close(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((key) => this.#close(key)));
  }

  #make(workspace: Workspace, folder: Folder): FolderIndex {
    const { cacheFolder } = this;
    const top = repositoryTop(folder.real);
    const isRepository = existsSync(join(top, '.git')) && !isHome(top, workspace.spec);
    const options = {
      folder: folder.host,
      project: workspace.folder,
      hidden: hiddenIn(folder, workspace),
      maxFiles: isRepository ? MAX_FILES.repository : MAX_FILES.other,
      salt: workspace.masker.knowledge.salt,
      isCopy: folder.host !== folder.real,
      cacheFile: cacheFolder && join(cacheFolder, sha256(`${workspace.teamId}\0${folder.real}`)),
    };
    return new FolderIndex(options, this.shared);
  }

  #tend(): void {
    let kept = 0;
    for (const [key, { index, usedAt }] of [...this.#open].reverse()) {
      const idleMs = performance.now() - usedAt;
      const isDone = idleMs > IDLE_MS && !index.isEmbedding;
      const isSurplus = ++kept > KEPT && idleMs > TEND_EVERY_MS;
      if (index.isBusy) continue;
      if (isDone || isSurplus) void this.#close(key);
      // A fault ends the index, and the next search meets it again if it is still there.
      else if (!index.ending) index.tend().catch(() => {});
    }
  }

  async #close(key: string): Promise<void> {
    const closing = this.#open.get(key)?.index.close();
    this.#open.delete(key);
    if (this.#open.size === 0) this.#timer = void clearInterval(this.#timer);
    await closing;
  }
}

/** Callers from whom different files are hidden do not share an index. */
function keyOf(workspace: Workspace, folder: Folder): string {
  return JSON.stringify([workspace.teamId, folder.host, hiddenIn(folder, workspace)]);
}

function hiddenIn({ real, host }: Folder, { secrets }: Workspace): string[] {
  return secrets
    .filter((secret) => isWithin(real.toLowerCase(), secret.toLowerCase()))
    .map((secret) => host + secret.slice(real.length));
}
