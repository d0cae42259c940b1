/** What each piece of a line costs, fitted to the o200k tokenizer on CI logs. */
const COSTS: [piece: RegExp, tokens: number][] = [
  [/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[!-/:-@[-`{-~]+|\s{2,}|\t| (?=\d)/g, 0.85],
  [/\d{1,3}/g, 1.25],
  [/[a-z]{7}/g, 0.45],
  [/(?<![A-Za-z])[b-df-hj-np-tv-xz]{2,}(?![a-z])/g, 0.5],
  [/[A-Z]{3}/g, 0.75],
  [/([!-/:-@[-`{-~])(?!\1)[!-/:-@[-`{-~]{2}|[!-/:-@[-`{-~]{32}/g, 1.1],
  [/([^\t -~])\1{0,3}/g, 1.1],
];

/** About what a line costs a model. The tokenizer itself takes longer to load than a digest to make. */
export function tokensIn(line: string): number {
  return COSTS.reduce((sum, [piece, cost]) => sum + (line.match(piece)?.length ?? 0) * cost, 1.2);
}

export function tokensInAll(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + tokensIn(line), 0);
}
