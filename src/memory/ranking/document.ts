import { posix } from 'node:path';
import type { Block, Outline } from '../blocks/outline.ts';
import { splitLines } from '../lines.ts';
import { ownersOf } from './owners.ts';
import { entryOf, FIELD, type Postings, postingsOf, sieveOf } from './postings.ts';
import { type Role, rolesOf } from './roles.ts';
import { exactTermOf, forEachTerm, partsOf, wholeTermOf } from './terms.ts';

/** All that ranking needs of one file. It is plain data, so any thread can make it and store it. */
export interface Document {
  /** Relative to the project's root. */
  path: string;
  outline: Outline;
  roles: Role[];
  /** The path counts as one more block, after the last: the file's name, with folders for text. */
  postings: Postings;
  sieve: Uint8Array;
  /** How many words each block's name has. */
  nameLengths: Uint8Array;
  /** How many terms each block has, without the blocks that it holds. */
  lengths: Uint32Array;
  /** Their sum. */
  length: number;
}

/** Such a file stands for its folder. */
const FOLDER_FILE = /^(?:index|mod|__init__|init|lib|main)$/;
/** A definition that an outline can miss, in a language with no grammar. An import is none. */
const DECLARATION =
  /^(?:(?:[a-z]+ ){0,3}(?:const|val|var|let|local|data|newtype|type|class) (\w+)|(\w+) (?:::|=) )(?!.{0,80}(?:import|require))/;

function titleOf(path: string): string {
  const { dir, name } = posix.parse(path);
  return (FOLDER_FILE.test(name) && posix.basename(dir)) || name;
}

const wordsIn = (name: string) => name.split(' ').flatMap(partsOf).length || 1;
const ownNameOf = ({ name }: Block) => name.slice(name.lastIndexOf('.') + 1);

export function documentOf(path: string, text: string, outline: Outline): Document {
  const { blocks } = outline;
  const occurrences: number[] = [];
  const add = (block: number, field: number, words: string) =>
    forEachTerm(words, (term) => occurrences.push(entryOf(block, field), term));
  const define = (block: number, name: string | undefined) => {
    const entry = entryOf(block, FIELD.definition);
    if (name) occurrences.push(entry, exactTermOf(name), entry, wholeTermOf(name));
  };

  const names = [...blocks.map(ownNameOf), titleOf(path)];
  for (const [index, name] of names.entries()) {
    add(index, FIELD.name, name);
    add(index, FIELD.summary, blocks[index]?.summary ?? '');
    define(index, name);
  }
  add(blocks.length, FIELD.text, posix.dirname(path));

  const lines = splitLines(text);
  const lengths = new Uint32Array(blocks.length);
  ownersOf(lines, blocks).forEach((owner, at) => {
    if (owner < 0) return;
    const line = lines[at] as string;
    const before = occurrences.length;
    add(owner, FIELD.text, line);
    lengths[owner] = (lengths[owner] as number) + (occurrences.length - before) / 2;
    const declared = blocks[owner]?.kind === 'text' && DECLARATION.exec(line);
    if (declared) define(owner, declared[1] ?? declared[2]);
  });

  const postings = postingsOf(occurrences);
  return {
    path,
    outline,
    roles: rolesOf(path, text),
    postings,
    sieve: sieveOf(postings),
    nameLengths: new Uint8Array(names.map((name) => Math.min(0xff, wordsIn(name)))),
    lengths,
    length: lengths.reduce((sum, each) => sum + each, 0),
  };
}
