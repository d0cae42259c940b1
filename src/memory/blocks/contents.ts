import { clip } from '../../protocol/text.ts';
import type { Block } from './outline.ts';

/** In characters. More than names is worth less room, since an outline is only a way to the text. */
const ROOM_FOR_DETAIL = 2500;
const ROOM_FOR_NAMES = 6000;
const GROUPS = 40;
const MIN_ENTRIES = 10;
/** A shorter stretch between definitions goes unmentioned. */
const MIN_TEXT_LINES = 10;

interface Entry extends Block {
  /** Without the name of what holds it. */
  own: string;
}

export function spanOf({ start, end }: Pick<Block, 'start' | 'end'>): string {
  return start === end ? `${start}` : `${start}-${end}`;
}

const named = ({ own }: Entry) => clip(own, 80);
const signed = (entry: Entry) => {
  const { kind, signature } = entry;
  const telling = signature && kind !== 'value' && kind !== 'section';
  return telling ? clip(signature.replace(/ = function ?\w*(?=\()/, ''), 120) : named(entry);
};
const described = (entry: Entry) =>
  entry.summary ? `${signed(entry)} · ${clip(entry.summary, 80)}` : signed(entry);

/** A line for each block, with as much detail as there is room for. */
export function contentsOf(blocks: readonly Block[]): string {
  const entries = entriesOf(blocks);
  const major = entries.filter(({ kind, start, end }) => kind !== 'value' || end - start > 2);
  // Short values are noise, unless they are what the file is for.
  const pool = major.length * 2 < entries.length ? entries : major;
  const whole =
    listWithin(ROOM_FOR_DETAIL, pool, described) ??
    listWithin(ROOM_FOR_DETAIL, pool, signed) ??
    listWithin(ROOM_FOR_NAMES, pool, named) ??
    (major.length < MIN_ENTRIES ? undefined : listWithin(ROOM_FOR_NAMES, major, named));
  if (whole) return whole;

  const deepest = pool.reduce((most, { depth }) => Math.max(most, depth), 0);
  let outer = pool;
  for (let depth = deepest - 1; depth >= 0; depth--) {
    const fewer = pool.filter((entry) => entry.depth <= depth);
    if (fewer.length < MIN_ENTRIES) break;
    outer = fewer;
    const list = listWithin(ROOM_FOR_NAMES, outer, named, 'Members are left out.');
    if (list) return list;
  }
  return inGroups(outer.filter(({ kind }) => kind !== 'text'));
}

function entriesOf(blocks: readonly Block[]): Entry[] {
  const top = blocks[0]?.depth ?? 0;
  const holders: string[] = [];
  const entries: Entry[] = [];
  for (const block of blocks) {
    const [depth, previous] = [block.depth - top, entries.at(-1)];
    holders[depth] = `${block.name}.`;
    const own = block.name.slice(holders[depth - 1]?.length) || '…';
    // Stretches of text, and overloads, take one line together.
    const continues = previous?.name === block.name && previous.depth === depth;
    if (continues && block.kind !== 'class') previous.end = block.end;
    else entries.push({ ...block, depth, own });
  }
  return entries.filter(({ kind, start, end }) => kind !== 'text' || end - start >= MIN_TEXT_LINES);
}

function listWithin(
  room: number,
  entries: readonly Entry[],
  label: (entry: Entry) => string,
  omission?: string,
): string | undefined {
  const rows = entries.map((entry) => `${' '.repeat(entry.depth)}${spanOf(entry)} ${label(entry)}`);
  const list = [...rows, ...(omission ? [`[${omission}]`] : [])].join('\n');
  return rows.length > 0 && list.length <= room ? list : undefined;
}

function inGroups(entries: readonly Entry[]): string {
  const size = Math.ceil(entries.length / GROUPS);
  const rows = entries.flatMap((first, index) => {
    if (index % size !== 0) return [];
    const last = entries[index + size - 1] ?? entries.at(-1) ?? first;
    const span = spanOf({ start: first.start, end: last.end });
    return `${span} ${clip(first.own, 50)} … ${clip(last.own, 50)}`;
  });
  const note = `[${entries.length} names, ${size} to a line. A symbol that is not exact lists those like it.]`;
  return [...rows, note].join('\n');
}
