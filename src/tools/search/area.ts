import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Question } from '../../memory/index/catalogue.ts';
import type { Folder } from '../../memory/index/open-indexes.ts';
import type { FreshIndex } from '../../memory/index/service.ts';
import { type Scope, within } from '../../memory/scope.ts';
import { type FoundFile, filesAt } from '../../memory/walk.ts';
import { AgencyError } from '../../protocol/errors.ts';
import { isFolder, isWithin } from '../../workspace/paths.ts';
import { isHome } from '../../workspace/secrets.ts';
import type { Location } from '../../workspace/workspace.ts';
import type { CallContext } from '../tool.ts';

const MAX_FILES_AT_HOME = 20_000;

export type SearchContext = Pick<CallContext, 'workspace' | 'indexes' | 'locate' | 'signal'>;

/** The files that a search is about. */
export interface Area {
  place: Location;
  globs?: string[];
}

/** A glob is read as in a .gitignore, from the last folder before its first star or brace. */
export async function areaOf(scope: string, { locate }: SearchContext): Promise<Area> {
  const star = scope.search(/\*|\{[^{}]*,/);
  const cut = star < 0 ? scope.length : scope.lastIndexOf('/', star) + 1;
  const place = await locate(scope.slice(0, cut) || '.');
  if (!existsSync(place.host)) {
    throw new AgencyError('not_found', `There is no file or folder ${scope.slice(0, cut)}.`);
  }
  return { place, globs: star < 0 ? undefined : withoutBraces(scope.slice(cut)) };
}

export async function filesIn({ place, globs }: Area, { workspace, signal }: SearchContext) {
  const matches = within({ under: '', globs });
  const files: FoundFile[] = [];
  let seen = 0;
  for await (const file of filesAt(place, workspace, signal)) {
    if (!globs || matches(relative(place.real, file.real))) files.push(file);
    if (++seen === MAX_FILES_AT_HOME && isHome(place.real, workspace.spec)) {
      throw new AgencyError('too_large', 'This home folder is too large to search. Give a scope.');
    }
  }
  return files;
}

export type AreaIndex = ReturnType<typeof narrowed>;

/** The index of `home`, if that has the area: it lacks what is ignored, and may be too large. */
export async function homeIndex(area: Area, home: Folder, context: SearchContext) {
  const { workspace, indexes, signal } = context;
  const service = await indexes.service();
  if (!isWithin(home.real, area.place.real) || service.isRefused(workspace, home)) return undefined;
  const index = await service.fresh(workspace, home, signal).catch((error) => {
    if (!service.isRefused(workspace, home) || area.place.real === home.real) throw error;
  });
  if (!index?.covers(relative(home.real, area.place.real))) return undefined;
  return narrowed(index, home, area, workspace.spec.directory);
}

/** The index of `home`, or else one for the area alone. */
export async function anyIndex(area: Area, home: Folder, context: SearchContext) {
  const { workspace, indexes, signal } = context;
  const { place } = area;
  const shared = await homeIndex(area, home, context);
  if (shared) return shared;
  const own = isFolder(place.host)
    ? place
    : { real: dirname(place.real), host: dirname(place.host) };
  const index = await (await indexes.service()).fresh(workspace, own, signal);
  if (!index.covers(relative(own.real, place.real))) return undefined;
  return narrowed(index, own, area, workspace.spec.directory);
}

/** Keeps an index to an area, and names its files from the working folder. */
function narrowed(index: FreshIndex, { real }: Folder, { place, globs }: Area, directory: string) {
  const scope: Scope = { under: relative(real, place.real), globs };
  const renaming = (from: string, to: string) => (path: string) =>
    from === to ? path : relative(to, join(from, path));
  const [shown, indexed] = [renaming(real, directory), renaming(directory, real)];
  const renamed = <Hit extends { path: string }>(hits: readonly Hit[], rename = shown) =>
    hits.map((hit) => ({ ...hit, path: rename(hit.path) }));
  return {
    async rank(question: Omit<Question, 'scope'>) {
      const { definitions, ranked } = await index.rank({ ...question, scope });
      return { definitions: renamed(definitions), ranked: renamed(ranked) };
    },
    async lines(text: string) {
      const { hits, files, large } = await index.lines(text, scope);
      return { hits: renamed(hits), files, large: large.map(shown) };
    },
    blocksAround: async (...[lines, limit]: Parameters<FreshIndex['blocksAround']>) =>
      renamed(await index.blocksAround(renamed(lines, indexed), limit)),
  };
}

/** Only the first two pairs, so that the patterns stay few. */
function withoutBraces(glob: string, pairs = 2): string[] {
  const [, before, choices, after] = /^([^{]*)\{([^{}]*)\}(.*)$/s.exec(glob) ?? [];
  if (!choices || pairs === 0) return [glob];
  return choices
    .split(',', 20)
    .flatMap((choice) => withoutBraces(before + choice + after, pairs - 1));
}
