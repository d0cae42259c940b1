import { clip } from '../../protocol/text.ts';
import { splitLines } from '../lines.ts';
import { fileComment } from './comments.ts';
import { blocksOf } from './cover.ts';
import { readIndented } from './indented.ts';
import { type Language, languageOf } from './languages.ts';
import { PLAIN } from './plain.ts';
import { withoutQuoted } from './quoted.ts';

/** A function, class, method, or section of a document or of config. */
export interface Block {
  /** `text` is what lies between the others, or a stretch of a file with no known structure. */
  kind: 'function' | 'method' | 'class' | 'type' | 'module' | 'value' | 'section' | 'text';
  /** With the names of what holds it, joined by dots. Empty for `text`. */
  name: string;
  /** Its head, on one line. */
  signature: string;
  /** The first sentence of its doc comment. */
  summary: string;
  /** From 1, both included, with its doc comment and decorators. */
  start: number;
  end: number;
  /** How many blocks hold it. */
  depth: number;
}

/** Blocks are in the file's order, each before those that it holds, and cover every line with text. */
export interface Outline {
  language: string;
  summary: string;
  blocks: Block[];
}

const MAX_PARSED_CHARACTERS = 2_000_000;
/** The mean length of a line, past which no person wrote the file. */
const MINIFIED = 300;
const MAX_TOP_LINES = 200;

/** Parses in the calling thread. */
export async function outlineOf(path: string, text: string): Promise<Outline> {
  const language = languageOf(path);
  const lines = splitLines(text.replace(/^\ufeff/, ''));
  const parsable = text.length <= Math.min(MAX_PARSED_CHARACTERS, lines.length * MINIFIED);
  const parsed =
    language.syntax && parsable
      ? await (await import('./syntax.ts')).readSyntax(lines, ...language.syntax)
      : language.read?.(lines);
  const blocks = blocksOf(
    lines,
    parsed ?? readIndented(withoutQuoted(lines), PLAIN),
    language.comment,
  );
  return { language: language.name, summary: summaryOf(lines, blocks, language), blocks };
}

/** What the file says of itself, or else its main names. */
function summaryOf(lines: string[], blocks: Block[], { comment }: Language): string {
  const named = blocks.filter(({ kind }) => kind !== 'text');
  const [first] = named;
  if (!comment) return [first?.name, first?.summary].filter(Boolean).join(': ');
  const top = lines.slice(0, Math.min(MAX_TOP_LINES, (first?.start ?? Infinity) - 1));
  return fileComment(top, comment) || mainNames(named);
}

/** The largest blocks that only modules hold, in the file's order. */
function mainNames(blocks: Block[]): string {
  let covered = 0;
  const outermost = blocks.filter(({ kind, start, end }, index) => {
    const holds = (blocks[index + 1]?.start ?? Infinity) <= end;
    if (start <= covered || (kind === 'module' && holds)) return false;
    covered = end;
    return true;
  });
  const largest = outermost.sort((a, b) => b.end - b.start - (a.end - a.start)).slice(0, 6);
  const names = largest.sort((a, b) => a.start - b.start).map(({ name }) => name);
  return clip([...new Set(names)].join(', '), 160);
}
