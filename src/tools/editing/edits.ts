import { type Bytes, findMatches, type Match, toBytes, toText } from './match.ts';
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
    const matches = findMatches(file, old, plain(edit.new));
    if (matches.length === 1 || (edit.all && matches.length > 0)) return splice(file, matches);
    const which = edits.length > 1 ? ` of edit ${index + 1}` : '';
    throw new Error(`Nothing was changed: "old"${which} ${explain(file, old, matches)}`);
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

function splice(file: Bytes, matches: readonly Match[]): Bytes {
  const pieces: Bytes[] = [];
  let done = 0;
  for (const { start, end, replacement } of matches) {
    if (start < done) continue;
    const lines = replacement.split('\n');
    pieces.push(
      file.slice(done, start),
      lines.join(lines.length > 1 ? lineEndAt(file, start) : ''),
    );
    done = end;
  }
  return pieces.join('') + file.slice(done);
}

function lineEndAt(file: Bytes, offset: number): string {
  const next = file.indexOf('\n', offset);
  return file[(next >= 0 ? next : file.lastIndexOf('\n')) - 1] === '\r' ? '\r\n' : '\n';
}

function explain(file: Bytes, old: string, matches: readonly Match[]): string {
  if (matches.length === 0) {
    return `is not in the file. ${nearestLines(toText(file), old) ?? 'Read the file again.'}`;
  }
  const lines = matches.slice(0, 10).map(({ start }) => file.slice(0, start).split('\n').length);
  const places = `matches ${matches.length} places (lines ${lines.join(', ')})`;
  return `${places}. Add the lines around the one you mean, or set "all".`;
}
