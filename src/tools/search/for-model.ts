import type { SearchContext } from './area.ts';
import { search } from './hybrid.ts';
import { LIMIT, listFindings } from './listing.ts';

const TIMEOUT_MS = 30_000;
/** Enough to index most projects. */
const PATIENCE_MS = 3000;

/** A search of the whole project, or of `scope`, that ends in time. */
export async function searchForModel(
  { query, scope, limit: asked }: { query: string; scope?: string; limit?: number },
  context: SearchContext,
) {
  const { spec, folder } = context.workspace;
  const limit = asked && Math.min(asked, LIMIT.most);
  const home = { real: spec.root, host: folder };
  const request = { query, scope, home, limit: limit ?? LIMIT.blocks };
  const deadline = AbortSignal.timeout(TIMEOUT_MS);
  const signal = AbortSignal.any([context.signal, deadline]);
  try {
    return listFindings(await search(request, { ...context, signal }, PATIENCE_MS), query, limit);
  } catch (error) {
    context.signal.throwIfAborted();
    if (!deadline.aborted) throw error;
    throw new Error('The search takes too long. Narrow its scope, or search for a name or a text.');
  }
}
