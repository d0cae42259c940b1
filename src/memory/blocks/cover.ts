import { commentAbove, firstSentence } from './comments.ts';
import { type Definition, indentOf } from './definition.ts';
import type { Block } from './outline.ts';

const TEXT_LINES = 40;

/** Definitions as blocks, with their comments and full names, and `text` blocks for what is left. */
export function blocksOf(
  lines: readonly string[],
  definitions: readonly Definition[],
  comment: RegExp | undefined,
): Block[] {
  const blocks: Block[] = [];

  /** Returns the first line after them. */
  function add(siblings: readonly Definition[], from: number, holder?: Block): number {
    let free = from;
    for (const { kind, name, signature, summary, first, members, ...rest } of siblings) {
      let last = Math.min(rest.last, (holder?.end ?? lines.length) - 1);
      // A line belongs to the first definition on it.
      if (first < free || first > last) continue;
      while (last > first && !lines[last]?.trim()) last--;
      const top = comment ? commentAbove(lines, first, free, comment) : first;
      if (!holder) addText(free, top);
      const inType = holder?.kind === 'class' || holder?.kind === 'type';
      const block: Block = {
        kind: kind === 'function' && inType ? 'method' : kind,
        name: holder ? `${holder.name}.${name}` : name,
        signature,
        summary: summary || firstSentence(lines.slice(top, first)),
        start: top + 1,
        end: last + 1,
        depth: holder ? holder.depth + 1 : 0,
      };
      blocks.push(block);
      add(members, first + 1, block);
      free = last + 1;
    }
    return free;
  }

  function addText(from: number, to: number): void {
    for (let first = from; first < to; first++) {
      if (!lines[first]?.trim()) continue;
      let end = to - first > TEXT_LINES ? bestBreak(lines, first) : to;
      while (!lines[end - 1]?.trim()) end--;
      const start = first + 1;
      blocks.push({ kind: 'text', name: '', signature: '', summary: '', start, end, depth: 0 });
      first = end - 1;
    }
  }

  addText(add(definitions, 0), lines.length);
  return blocks;
}

/** The least indented line after a blank one, and of several the last. */
function bestBreak(lines: readonly string[], first: number): number {
  let best = { at: first + TEXT_LINES, indent: Infinity };
  for (let at = first + TEXT_LINES / 4; at <= first + TEXT_LINES; at++) {
    const indent = indentOf(lines[at] ?? '');
    if (indent >= 0 && indent <= best.indent && !lines[at - 1]?.trim()) best = { at, indent };
  }
  return best.at;
}
