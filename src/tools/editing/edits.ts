import { type Bytes, findMatches, isDataFile, type Match, toBytes, toText } from './match.ts';
import { nearestLines } from './nearest.ts';

export interface Edit {
  old: string;
  new: string;
  all?: boolean;
}

const BOM = toBytes('\ufeff');

/** Models write `\n` and no byte-order mark, or copy the file's. Both must mean the same. */
const plain = (text: string) => text.replace(/^\ufeff/, '').replaceAll('\r\n', '\n');

/** Applies all of the edits in order, or throws. Bytes outside the matches stay as they are. */
export function applyEdits(content: Buffer, edits: readonly Edit[]): Buffer {
  const { mark, body } = splitMark(content);
  const edited = edits.reduce((file, edit, index) => {
    const old = plain(edit.old);
    if (old === '') throw new Error('A byte-order mark is always kept. A command can remove it.');
    const matches = findMatches(file, old, plain(edit.new));
    const certain = matches.length === 1 || (edit.all && matches.length > 0);
    if (certain && matches.every(fits)) return splice(file, matches);
    const which = edits.length > 1 ? ` of edit ${index + 1}` : '';
    const fault = certain || matches.length === 0 ? mismatch(file, old) : ambiguity(file, matches);
    throw new Error(`Nothing was changed: "old"${which} ${fault}`);
  }, body);
  return Buffer.from(mark + edited, 'latin1');
}

/** New content for a whole file, with the line ends and byte-order mark that it had. */
export function inStyleOf(previous: Buffer, text: string): Buffer {
  const { mark, body } = splitMark(previous);
  const keepsCrlf = body.includes('\r\n') && !/(^|[^\r])\n/.test(body);
  const styled = keepsCrlf ? text.replace(/\r?\n/g, '\r\n') : text;
  return Buffer.from(mark ? styled.replace(/^\ufeff?/, '\ufeff') : styled);
}

function splitMark(content: Buffer): { mark: Bytes; body: Bytes } {
  const bytes = content.toString('latin1');
  const mark = bytes.startsWith(BOM) ? BOM : '';
  return { mark, body: bytes.slice(mark.length) };
}

function fits(match: Match): match is Required<Match> {
  return match.replacement !== undefined;
}

/** New lines end as the line of their match does, or else as the file's last. */
function splice(file: Bytes, matches: readonly Required<Match>[]): Bytes {
  const lastNewline = file.lastIndexOf('\n');
  const pieces: Bytes[] = [];
  let done = 0;
  let newline = -1;
  for (const { start, end, replacement } of matches) {
    if (start < done) continue;
    if (newline < start) newline = start > lastNewline ? lastNewline : file.indexOf('\n', start);
    const crlf = file[newline - 1] === '\r';
    pieces.push(file.slice(done, start), crlf ? replacement.replaceAll('\n', '\r\n') : replacement);
    done = end;
  }
  return pieces.join('') + file.slice(done);
}

function mismatch(file: Bytes, old: string): string {
  const hint = isDataFile(file) ? undefined : nearestLines(toText(file), old);
  return `is not in the file. ${hint ?? 'Read the file, and copy the text from it.'}`;
}

function ambiguity(file: Bytes, matches: readonly Match[]): string {
  const lines = matches.slice(0, 10).map(({ start }) => file.slice(0, start).split('\n').length);
  const places = `matches ${matches.length} places (lines ${lines.join(', ')})`;
  return `${places}. Add the lines around the one you mean, or set "all".`;
}
