import { lstatSync, readdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { shareEventLoop, sliceIsOver } from '../store/slices.ts';
import { IgnoreRules } from '../workspace/ignore-rules.ts';
import { isWithin, unlessUnreadable } from '../workspace/paths.ts';
import type { Location, Workspace } from '../workspace/workspace.ts';

export interface FoundFile extends Pick<Location, 'real' | 'host'> {
  size: number;
}

/**
 * The regular files at or below a place, by name, less what is ignored or hidden from agents. No link
 * is followed. The place itself counts even if it is ignored.
 */
export function filesAt(place: Location, { folder, view }: Workspace, signal: AbortSignal) {
  async function* visit(real: string, host: string, outer: IgnoreRules): AsyncIterable<FoundFile> {
    if (sliceIsOver()) await shareEventLoop();
    signal.throwIfAborted();
    const stats = unlessUnreadable(() => lstatSync(host));
    if (!stats || view.zone(real) === 'secret') return;
    if (host !== place.host && outer.ignores(host, stats.isDirectory())) return;
    if (stats.isFile()) yield { real, host, size: stats.size };
    if (!stats.isDirectory()) return;

    const rules = outer.within(host);
    for (const name of (unlessUnreadable(() => readdirSync(host)) ?? []).sort()) {
      if (name !== '.git') yield* visit(`${real}/${name}`, `${host}/${name}`, rules);
    }
  }
  return visit(place.real, place.host, rulesAbove(place.host, folder));
}

function rulesAbove(host: string, root: string): IgnoreRules {
  let at = isWithin(root, host) ? root : host;
  let rules = IgnoreRules.around(at);
  for (const name of relative(at, host).split('/').filter(Boolean)) {
    rules = rules.within(at);
    at = join(at, name);
  }
  return rules;
}
