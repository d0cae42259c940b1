import { headline } from '../../protocol/text.ts';
import type { Block } from './outline.ts';

export type Kind = Exclude<Block['kind'], 'text'>;

/** What a reader of one kind of file finds. Lines count from 0, and `last` is included. */
export interface Definition {
  kind: Kind;
  /** Without the names of what holds it. */
  name: string;
  signature: string;
  /** The line of its first decorator, or else of its head. Comments above are added later. */
  first: number;
  last: number;
  /** Set by a format whose documentation is not a comment above. */
  summary?: string;
  members: Definition[];
}

/** What lies deeper stays part of its holder. This also bounds every recursion here. */
export const MAX_DEPTH = 12;

/** A function longer than this may be a module in disguise, so the functions in it are blocks. */
export const LONG_FUNCTION = 80;

export function signatureOf(head: string): string {
  const tight = headline(head, 200)
    .replace(/([([]|\w<) /g, '$1')
    .replace(/,? ([)\]])/g, '$1');
  return tight.replace(/^\} | ?(?:[{:;=]|= ?[{[]|\bdo)$/g, '');
}

/** -1 for a blank line. */
export function indentOf(line: string): number {
  return line.search(/\S/);
}
