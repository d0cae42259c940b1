import type { Block } from '../blocks/outline.ts';

/** For each line, the index of the innermost block that holds it, or -1. */
export function ownersOf(lines: readonly string[], blocks: readonly Block[]): Int32Array {
  const owners = new Int32Array(lines.length).fill(-1);
  for (const [index, { start, end }] of blocks.entries()) owners.fill(index, start - 1, end);
  return owners;
}
