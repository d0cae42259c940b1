/** The source of a pattern that matches what any of these does. Their flags are not kept. */
export function alternatives(patterns: readonly RegExp[]): string {
  return patterns.map(({ source }) => source).join('|');
}
