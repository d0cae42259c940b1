import { heatOf, type Row } from './heat.ts';

/** Below this, a line is not worth its tokens, even if there is room. */
const LEAST_HEAT = { dull: 1, other: 0.05 };
const GAP_TOKENS = 7;
/** A row that would begin a stretch counts for this much of one that extends one. */
const NEW_STRETCH = 0.25;
/** How many rows may prove too long for the room that is left. */
const MAX_MISSES = 2;

export interface Excerpt {
  /** The indexes of its lines, in runs that have nothing but blank lines left out. */
  stretches: number[][];
  /** The lines left out that look like failures. */
  missed: number[];
}

/** The stretches of any log that best explain a failure. */
export function excerptOf(lines: readonly string[], budget: number): Excerpt {
  return warmest(heatOf(lines), budget);
}

export function warmest(rows: readonly Row[], budget: number): Excerpt {
  const kept = grown(rows, budget);
  const excerpt: Excerpt = { stretches: [], missed: [] };
  for (const [place, { index, grave }] of rows.entries()) {
    if (kept.has(place) && !kept.has(place - 1)) excerpt.stretches.push([]);
    if (kept.has(place)) excerpt.stretches.at(-1)?.push(index);
    else if (grave) excerpt.missed.push(index);
  }
  return excerpt;
}

/** Stretches begin at the warmest rows and grow outward, since one whole says more than many scraps. */
function grown(rows: readonly Row[], budget: number): Set<number> {
  const heatAt = (place: number) => rows[place]?.heat ?? 0;
  const worthwhile = rows.flatMap(({ dull, heat }, place) =>
    heat >= (dull ? LEAST_HEAT.dull : LEAST_HEAT.other) ? place : [],
  );
  // In order of heat.
  const open = new Set(worthwhile.sort((a, b) => heatAt(b) - heatAt(a)));
  const kept = new Set<number>();
  for (let [room, misses] = [budget, 0]; misses <= MAX_MISSES; ) {
    let [best] = open;
    if (best === undefined) break;
    let bar = heatAt(best) * NEW_STRETCH;
    // A row that is always told says nothing of those beside it.
    const growing = [...kept].filter((place) => heatAt(place) < Infinity);
    for (const edge of growing.flatMap((place) => [place - 1, place + 1])) {
      if (open.has(edge) && heatAt(edge) > bar) [best, bar] = [edge, heatAt(edge)];
    }
    open.delete(best);
    const joins = Number(kept.has(best - 1)) + Number(kept.has(best + 1));
    const cost = (rows[best]?.tokens ?? 0) + GAP_TOKENS * (1 - joins);
    if (cost > room) misses++;
    else {
      kept.add(best);
      room -= cost;
    }
  }
  return kept;
}
