/** In bytes, about 3,000 tokens. A smaller file costs less whole than its outline and a second call. */
export const LARGE_FILE = 12_000;

/**
 * What an agent has seen of a file: the hash of its version, and for a large one that it has not
 * read to the end, `:` and how many lines it has read from the top.
 */
export type Sight = string;

export function versionIn(sight: Sight | undefined): string | undefined {
  return sight?.split(':')[0];
}

/** How far from the top the agent has read this version. */
export function linesRead(sight: Sight | undefined, hash: string): number {
  return versionIn(sight) === hash ? Number(sight?.split(':')[1] ?? Infinity) : 0;
}

export function sightAfter(
  before: Sight | undefined,
  file: { hash: string; lines: number },
  shown?: { first: number; last: number },
): Sight {
  const earlier = linesRead(before, file.hash);
  const read = shown && shown.first <= earlier + 1 ? Math.max(earlier, shown.last) : earlier;
  return read >= file.lines ? file.hash : `${file.hash}:${read}`;
}
