import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { join, relative } from 'node:path';
import { remoteHosts } from '../workspace/git-config.ts';
import { IgnoreRules } from '../workspace/ignore-rules.ts';
import { registryHosts } from '../workspace/network/registries.ts';
import { isFolder, isWithin, unlessUnreadable } from '../workspace/paths.ts';
import { type Ledger, madeByTask } from './ledger.ts';
import type { Owner, Scene } from './policy/scene.ts';
import type { ToolContext } from './tool.ts';

/** A folder with more than this is taken for the user's, rather than searched. */
const MAX_ENTRIES = 20_000;
/** File times lag the clock by up to this much. */
const CLOCK_TICK_MS = 10;

type Setting = Pick<ToolContext, 'workspace' | 'ledger'>;

/** The real world, as the command policy needs to know it. */
export async function sceneOf(setting: Setting): Promise<Scene> {
  const { workspace } = setting;
  const { spec, view } = workspace;
  const sandbox = await workspace.sandbox();
  return {
    root: spec.root,
    directory: spec.directory,
    env: workspace.environment(sandbox),
    resolve: (path, followLast) => view.resolve(path, sandbox, followLast),
    zone: (real) => view.zone(real),
    list: (folder) => namesIn(view.onHost(folder)),
    // What a command deletes in a borrowed folder stays in the project.
    owner: (real) => (view.isBorrowed(real) ? 'task' : ownerOf(view.onHost(real), setting)),
    hostsOf: (registry) => registryHosts(registry, spec),
    remoteHosts: (name) => remoteHosts(spec.root, name),
  };
}

/** Change sets say who made most files. Ignored ones and folders must be born during a call. */
function ownerOf(host: string, { workspace: { folder }, ledger }: Setting): Owner {
  const first = statsOf(host);
  if (!first) return madeByTask(ledger, relative(folder, host)) ? 'task' : 'nobody';
  if (host === folder || !isWithin(folder, host)) return 'user';

  let entries = 0;
  const isTasks = (path: string, stats: Stats | undefined, inIgnored: boolean): boolean => {
    const name = relative(folder, path);
    if (!stats) return true;
    // A file of the user's that was moved is new to the change sets, but keeps its time of birth.
    const moved = stats.birthtimeMs > 0 && stats.birthtimeMs < ledger.startedAt - CLOCK_TICK_MS;
    if (madeByTask(ledger, name)) return !moved;
    const bornIn = ([from, to]: Ledger['busy'][number]) =>
      stats.birthtimeMs >= from - CLOCK_TICK_MS && stats.birthtimeMs <= to + 1;
    if (!ledger.busy.some(bornIn) || ++entries > MAX_ENTRIES) return false;
    const ignored = inIgnored || isIgnored(folder, name, stats.isDirectory());
    if (!stats.isDirectory())
      return ignored && !ledger.changed.has(name) && !ledger.opened.has(name);
    const below = namesIn(path).map((each) => join(path, each));
    return below.every((each) => isTasks(each, statsOf(each), ignored));
  };
  return isTasks(host, first, false) ? 'task' : 'user';
}

export function isIgnoredIn({ spec, folder, view }: Setting['workspace'], real: string): boolean {
  const inside = real !== spec.root && isWithin(spec.root, real);
  return inside && isIgnored(folder, relative(spec.root, real), isFolder(view.onHost(real)));
}

function isIgnored(root: string, path: string, isFolder: boolean): boolean {
  let [at, rules] = [root, IgnoreRules.around(root)];
  return path.split('/').some((name, index, names) => {
    rules = rules.within(at);
    at = join(at, name);
    return rules.ignores(at, isFolder || index < names.length - 1);
  });
}

function statsOf(path: string): Stats | undefined {
  return unlessUnreadable(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** What the server may not list, commands may not either. */
function namesIn(folder: string): string[] {
  return unlessUnreadable(() => (isFolder(folder) ? readdirSync(folder) : [])) ?? [];
}
