import { posix } from 'node:path';
import type { Block, Outline } from '../blocks/outline.ts';
import { splitLines } from '../lines.ts';
import { entryOf, FIELD, type Postings, pack } from './postings.ts';
import { type Role, rolesOf } from './roles.ts';
import { forEachTerm, wholeTermOf } from './terms.ts';

/** All that ranking needs of one file. It is plain data, so any thread can make it and store it. */
export interface Document {
  /** Relative to the project's root. */
  path: string;
  outline: Outline;
  roles: Role[];
  /** The file's own name, folders and summary count as one more block, after the last. */
  postings: Postings;
  /** How many terms each block has, without the blocks that it holds. */
  lengths: Uint32Array;
}

/** The names of files that stand for their folder. */
const FOLDER_FILE = /^(?:index|mod|__init__|init|lib|main)$/;

/** What a file is called in words: its name without the extension, or its folder's. */
export function titleOf(path: string): string {
  const { dir, name } = posix.parse(path);
  return (FOLDER_FILE.test(name) && posix.basename(dir)) || name;
}

export function ownNameOf({ name, kind }: Block): string {
  return kind === 'section' ? name : name.slice(name.lastIndexOf('.') + 1);
}

export function documentOf(path: string, text: string, outline: Outline): Document {
  const { blocks } = outline;
  const occurrences: number[] = [];
  const add = (block: number, field: number, words: string) =>
    forEachTerm(words, (term) => occurrences.push(entryOf(block, field), term));
  const addName = (block: number, name: string, holder: string) => {
    add(block, FIELD.name, name);
    add(block, FIELD.holder, holder);
    if (name) occurrences.push(entryOf(block, FIELD.wholeName), wholeTermOf(name));
  };

  const lines = splitLines(text);
  // A line counts once, for the innermost block.
  const owners = new Int32Array(lines.length).fill(-1);
  for (const [index, block] of blocks.entries()) {
    owners.fill(index, block.start - 1, block.end);
    const name = ownNameOf(block);
    addName(index, name, block.name.slice(0, -name.length));
    add(index, FIELD.signature, block.signature);
    add(index, FIELD.summary, block.summary);
  }
  addName(blocks.length, titleOf(path), posix.dirname(path));
  add(blocks.length, FIELD.summary, outline.summary);

  const lengths = new Uint32Array(blocks.length);
  for (const [at, owner] of owners.entries()) {
    if (owner < 0) continue;
    const before = occurrences.length;
    add(owner, FIELD.text, lines[at] as string);
    lengths[owner] = (lengths[owner] as number) + (occurrences.length - before) / 2;
  }
  return { path, outline, roles: rolesOf(path, text), postings: pack(occurrences), lengths };
}
