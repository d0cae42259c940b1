import { styleText } from 'node:util';
import type { Tone } from '../client/view.ts';

type Stream = NodeJS.WriteStream;
type Colour = Parameters<typeof styleText>[0];

const COLOURS: Record<Tone, Colour | undefined> = {
  plain: undefined,
  quiet: 'dim',
  good: 'green',
  warning: 'yellow',
  bad: 'red',
};

/** Control codes other than tab and newline, and the marks that reorder text on a screen. */
const UNSAFE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Shows control codes instead of sending them. Text from a model or a file stays text. */
export function harmless(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(UNSAFE, (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function paint(tone: Tone, text: string, stream: Stream): string {
  const colour = COLOURS[tone];
  const coloured = colour && stream.isTTY && stream.hasColors();
  return coloured ? styleText(colour, harmless(text), { validateStream: false }) : harmless(text);
}

export function say(text: string, tone: Tone = 'plain', stream: Stream = process.stdout): void {
  stream.write(`${paint(tone, text, stream)}\n`);
}

export function sayJson(value: unknown): void {
  // JSON escapes only some control codes by itself.
  process.stdout.write(`${harmless(JSON.stringify(value))}\n`);
}

/** Aligns all columns but the last, which may be of any length. */
export function table(rows: readonly string[][]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.slice(0, -1).entries()) {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    }
  }
  const indent = `\n${' '.repeat(widths.reduce((sum, width) => sum + width + 2, 0))}`;
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd()
        .replaceAll('\n', indent),
    )
    .join('\n');
}
