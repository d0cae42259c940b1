import { type LineHit, MAX_HITS, MAX_LINE_BYTES } from '../matches.ts';
import { mayHold } from './sketch.ts';
import type { Source } from './sources.ts';

/** The lines that hold a text, as ripgrep finds them: lower case matches any case. */
export function linesWith(
  text: string,
  sources: readonly (Source & { sketch: Uint8Array })[],
): LineHit[] {
  const flags = text === text.toLowerCase() ? 'gi' : 'g';
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), flags);
  const hits: LineHit[] = [];
  const isCandidate = mayHold(text);
  const holders = sources.filter(({ sketch }) => isCandidate(sketch));
  for (const source of holders.sort((a, b) => (a.path < b.path ? -1 : 1))) {
    for (const hit of linesIn(source, pattern)) if (hits.push(hit) === MAX_HITS) return hits;
  }
  return hits;
}

function* linesIn({ path, text }: Source, pattern: RegExp): Generator<LineHit> {
  const endOfLine = (from: number) => {
    const end = text.indexOf('\n', from);
    return end < 0 ? text.length : end;
  };
  pattern.lastIndex = 0;
  let [line, start] = [1, 0];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    let end = endOfLine(start);
    for (; end < match.index; end = endOfLine(start)) [line, start] = [line + 1, end + 1];
    pattern.lastIndex = end;
    if (end - start > MAX_LINE_BYTES) continue;
    const [before, after] = [text.slice(start, match.index), text.slice(match.index, end)];
    yield { path, line, before, after };
  }
}
