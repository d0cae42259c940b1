const VERSIONED = /^(.*\/|)v(\d+)\//;
const OUTDATED = 0.6;

/** What a file's score is multiplied by, if it is in `v1/` beside a `v2/` and the query does not say so. */
export function weightsOfVersions(paths: readonly string[], query: string): Map<string, number> {
  const versioned = paths.flatMap((path) => {
    const [, parent, version] = VERSIONED.exec(path) ?? [];
    return parent === undefined ? [] : { path, parent, version: Number(version) };
  });
  const asked = new Set([...query.matchAll(/\bv(\d+)\b/gi)].map(([, version]) => Number(version)));
  const wanted = new Map<string, number>();
  for (const { parent, version } of versioned) {
    const rank = asked.has(version) ? Infinity : version;
    wanted.set(parent, Math.max(rank, wanted.get(parent) ?? 0));
  }
  const isOutdated = ({ parent, version }: (typeof versioned)[number]) =>
    !asked.has(version) && version < (wanted.get(parent) ?? 0);
  return new Map(versioned.filter(isOutdated).map(({ path }) => [path, OUTDATED]));
}
