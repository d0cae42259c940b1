/** Returns a function that takes one of an item, and says whether there was one left. */
export function stockOf(items: string[]): (item: string) => boolean {
  const counts = new Map<string, number>();
  for (const item of items) counts.set(item, (counts.get(item) ?? 0) + 1);
  return (item) => {
    const left = counts.get(item) ?? 0;
    counts.set(item, left - 1);
    return left > 0;
  };
}
