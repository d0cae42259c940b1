import { contentsOf, spanOf } from '../../memory/blocks/contents.ts';
import type { Block, Outline } from '../../memory/blocks/outline.ts';
import { bareName, blocksLike, blocksNamed } from '../../memory/blocks/symbols.ts';
import { boundsOf, type LineStyle, pageOf } from '../../memory/lines.ts';
import { clip, listed } from '../../protocol/text.ts';
import { LARGE_FILE } from './sight.ts';

export interface ParsedFile {
  path: string;
  lines: readonly string[];
  outline: Outline;
  style: LineStyle;
}

const MAX_LISTED = 12;
const MIN_NAMES = 3;

/** The outline of a file, unless too little of it has names for that to be of use. */
export function showOutline({ lines, outline: { blocks } }: ParsedFile): string | undefined {
  const named = blocks.filter(({ kind }) => kind !== 'text');
  const covered = named.reduce((sum, b) => sum + (b.depth === 0 ? b.end - b.start + 1 : 0), 0);
  if (named.length < MIN_NAMES || covered < lines.length / 3) return undefined;
  const header = `[outline of ${lines.length} lines; read a symbol or a line_range ("1-" is all)]`;
  return `${header}\n${contentsOf(blocks)}`;
}

/** The text of a symbol, and of its overloads. `range` chooses among several. */
export function showSymbol(file: ParsedFile, symbol: string, range?: string): string {
  const all = blocksNamed(file.outline.blocks, symbol);
  if (all.length === 0) throw new Error(missing(file, symbol));
  const { first, last } = boundsOf(file.lines, range);
  const inRange = all.filter(({ start, end }) => start <= last && end >= first);
  const found = inRange.length > 0 ? inRange : all;

  if (found.some(({ name }) => name !== found[0]?.name)) {
    const names = choices(found, ({ name }) => name);
    throw new Error(`${symbol} is ambiguous. Give one of these names or ranges:\n${names}`);
  }
  if (found.length > 1 && sizeOf(file, found) > LARGE_FILE) {
    const heads = choices(found, ({ signature }) => signature);
    return `[${found.length} definitions of ${found[0]?.name}; read each by its line_range]\n${heads}`;
  }
  return found.map((block) => showBlock(file, block)).join('\n');
}

function showBlock(file: ParsedFile, block: Block): string {
  const { kind, name, start, end, depth } = block;
  const span = spanOf(block);
  const inside = file.outline.blocks.filter(
    (other) => other.depth > depth && other.start >= start && other.end <= end,
  );
  const callable = kind === 'function' || kind === 'method';
  if (callable || inside.length < MIN_NAMES || sizeOf(file, [block]) <= LARGE_FILE) {
    return pageOf(file.lines, span, { ...file.style, title: name });
  }
  const header = `[outline of ${name}; read a symbol or a line_range ("${span}" is all)]`;
  return `${header}\n${contentsOf([block, ...inside])}`;
}

function sizeOf({ lines }: ParsedFile, blocks: readonly Block[]): number {
  return blocks.reduce((sum, { start, end }) => sum + lines.slice(start - 1, end).join().length, 0);
}

function choices(blocks: readonly Block[], label: (block: Block) => string): string {
  const rows = blocks.map((block) => `${spanOf(block)} ${clip(label(block), 120)}`);
  return listed(rows, '\n', MAX_LISTED);
}

/** A field, a local or an import is no block, but its lines can still be pointed out. */
function missing({ path, lines, outline }: ParsedFile, symbol: string): string {
  const word = bareName(symbol);
  const mentions = lines.flatMap((line, index) => (line.includes(word) ? `${index + 1}` : []));
  const near = blocksLike(outline.blocks, symbol, MAX_LISTED / 2);
  const outer = outline.blocks.filter(({ name, depth }) => name && depth <= 1);
  const offered = near.length > 0 || mentions.length > 0 ? near : outer;
  const hints = [
    mentions.length > 0 && `"${word}" is on lines ${listed(mentions, ', ', MAX_LISTED)}.`,
    offered.length > 0 &&
      `${offered === near ? 'Like it' : 'It has'}:\n${choices(offered, ({ name }) => name)}`,
  ].filter(Boolean);
  return `${path} defines no ${symbol}. ${hints.join(' ') || 'Read it without a symbol.'}`;
}
