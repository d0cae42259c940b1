import { harmless } from './terminal.ts';

/** Past the scripts of Europe and the Middle East, a character may take two columns. These do not. */
const NARROW = /[\0-\u10ff\u1e00-\u22ff\u2500-\u259f]/;

/** The terminal's width, within what reads well. A pipe gets 80. */
export function screenWidth(): number {
  return Math.min(Math.max(process.stdout.columns || 80, 60), 160);
}

/** Breaks text into lines of at most `width` columns, with its control codes made visible. */
export function wrap(text: string, width: number): string[] {
  return harmless(text)
    .replaceAll('\t', '  ')
    .split('\n')
    .flatMap((line) => wrapLine(line, width));
}

/** The start of the text, in at most `width` columns. */
export function shorten(text: string, width: number): string {
  const line = harmless(text).replace(/[\t\n]/g, ' ');
  const end = endOfColumns(line, 0, width);
  return end === line.length ? line : `${line.slice(0, endOfColumns(line, 0, width - 1))}…`;
}

export function padded(text: string, width: number): string {
  const line = shorten(text, width);
  return line + ' '.repeat([...line].reduce((left, sign) => left - columnsOf(sign), width));
}

function wrapLine(line: string, width: number): string[] {
  const lines: string[] = [];
  let from = 0;
  do {
    const end = endOfColumns(line, from, width);
    const afterSpace = from + line.slice(from, end).lastIndexOf(' ') + 1;
    const to = end < line.length && afterSpace > from ? afterSpace : end;
    lines.push(line.slice(from, to).trimEnd());
    from = to;
  } while (from < line.length);
  return lines;
}

function endOfColumns(line: string, from: number, width: number): number {
  let [end, left] = [from, width];
  for (const sign of line.slice(from, from + 2 * width)) {
    left -= columnsOf(sign);
    if (left < 0) break;
    end += sign.length;
  }
  return end;
}

function columnsOf(sign: string): number {
  return NARROW.test(sign) ? 1 : 2;
}
