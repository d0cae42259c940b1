import { heatOf, type Row } from './heat.ts';

/** Below this, a line is not worth its tokens, even if there is room. */
const LEAST_HEAT = { dull: 1, other: 0.05 };
const GAP_TOKENS = 7;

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
  const kept = new Set<number>();
  let [room, misses] = [budget, 0];
  const ranked = [...rows.entries()]
    .filter(([, { dull, heat }]) => heat >= (dull ? LEAST_HEAT.dull : LEAST_HEAT.other))
    .sort(([, a], [, b]) => b.heat - a.heat);
  for (const [place, { tokens }] of ranked) {
    const joins = Number(kept.has(place - 1)) + Number(kept.has(place + 1));
    const cost = tokens + GAP_TOKENS * (1 - joins);
    if (cost <= room) {
      kept.add(place);
      room -= cost;
    } else if (++misses > 3) break;
  }

  const excerpt: Excerpt = { stretches: [], missed: [] };
  for (const [place, { index, grave }] of rows.entries()) {
    if (kept.has(place) && !kept.has(place - 1)) excerpt.stretches.push([]);
    if (kept.has(place)) excerpt.stretches.at(-1)?.push(index);
    else if (grave) excerpt.missed.push(index);
  }
  return excerpt;
}
