import type { Handlers } from '../gateway/rpc.ts';
import type { Runtime } from '../orchestration/runtime.ts';
import { AgencyError } from '../protocol/errors.ts';
import type { INDEX_METHODS } from '../protocol/index-methods.ts';
import type { Input } from '../protocol/methods.ts';
import type { Caller } from '../store/tokens.ts';
import { isWithin } from '../workspace/paths.ts';
import type { Location, Workspace } from '../workspace/workspace.ts';
import type { Host } from './intake.ts';
import { visit } from './visit.ts';

export function indexHandlers(
  runtime: Runtime,
  host: Host,
): Pick<Handlers, keyof typeof INDEX_METHODS> {
  const { indexes, store } = runtime;
  const inFolder =
    <Request extends Input<'index.status'>, Result>(
      use: (workspace: Workspace, folder: Location, request: Request) => Promise<Result>,
    ) =>
    (request: Request, caller: Caller) =>
      visit(runtime, store.team(caller.teamId), host, request, async (workspace) =>
        use(workspace, await searchable(workspace, '.'), request),
      );

  return {
    'index.search': inFolder(async (workspace, home, request: Input<'index.search'>) => {
      const { searchBlocks } = await import('../tools/search/blocks.ts');
      const locate = (path: string) => searchable(workspace, path);
      const { signal } = new AbortController();
      return searchBlocks({ ...request, home }, { workspace, indexes, locate, signal });
    }),

    'index.build': inFolder(async (workspace, folder) =>
      (await indexes.service()).build(workspace, folder),
    ),

    'index.status': inFolder(async (workspace, folder) =>
      (await indexes.service()).status(workspace, folder),
    ),
  };
}

/** Whoever may search could as well ask an agent to, and sees no more than that would. */
async function searchable(workspace: Workspace, path: string): Promise<Location> {
  const location = await workspace.locate(path);
  const { real, zone } = location;
  const { root } = workspace.spec;
  if (zone === 'secret') throw new AgencyError('forbidden', `${real} is hidden from agents.`);
  if (!isWithin(root, real)) {
    throw new AgencyError('invalid', `${real} is outside the project ${root}. Search from there.`);
  }
  return location;
}
