import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';

export interface Pattern {
  source: string;
  literal: boolean;
}

export interface LineMatch {
  number: number;
  bytes: Buffer;
  spans: { start: number; end: number }[];
}

interface Message {
  type: string;
  data: {
    line_number: number;
    lines: { text: string } | { bytes: string };
    submatches: LineMatch['spans'];
  };
}

export class BadPattern extends Error {}

/** Those of `paths` that hold a match. ripgrep walks no folder, so no project's file configures it. */
export async function matchingFiles(pattern: Pattern, paths: string[], signal: AbortSignal) {
  const options = ['--files-with-matches', '--null', '--no-messages', '--', ...paths];
  const { child, ended } = await start(pattern, options, signal);
  child.stdin.destroy();
  const [output] = await Promise.all([text(child.stdout), ended]);
  return new Set(output.split('\0'));
}

/** The matching lines of a stream of text, which is read only as far as they are asked for. */
export async function* matchingLines(
  pattern: Pattern,
  input: AsyncIterable<Buffer>,
  signal: AbortSignal,
): AsyncIterable<LineMatch> {
  const { child, ended } = await start(pattern, ['--json', '--encoding=none', '-'], signal);
  const fed = pipeline(input, child.stdin);
  const outcomes = Promise.allSettled([ended, fed]);
  try {
    for await (const line of createInterface({ input: child.stdout })) {
      const { type, data } = JSON.parse(line) as Message;
      if (type !== 'match') continue;
      const { lines } = data;
      const bytes = 'text' in lines ? Buffer.from(lines.text) : Buffer.from(lines.bytes, 'base64');
      yield { number: data.line_number, bytes, spans: data.submatches };
    }
    for (const outcome of await outcomes) if (outcome.status === 'rejected') throw outcome.reason;
  } finally {
    child.stdout.destroy();
    child.kill();
  }
}

async function start({ source, literal }: Pattern, options: string[], signal: AbortSignal) {
  const { rgPath } = await import('@vscode/ripgrep');
  const manner = ['--no-config', '--smart-case', '--crlf', '--no-mmap'];
  const args = [...manner, ...(literal ? ['--fixed-strings'] : []), '-e', source, ...options];
  const child = spawn(rgPath, args, { cwd: '/', env: {}, signal });
  const ended = Promise.all([text(child.stderr), once(child, 'close')]).then(([fault, [code]]) => {
    // It also exits with 2 if a file has just gone, but then says nothing.
    if (code === 2 && fault) throw new BadPattern(causeIn(fault));
    if (code === null) throw new Error('The search was killed.');
  });
  return { child, ended };
}

/** Less its advice, which is about options that nobody here can give. */
function causeIn(fault: string): string {
  if (fault.includes('--multiline')) return 'a match cannot span lines';
  return /^error: (.*)/m.exec(fault)?.[1] ?? fault.trim();
}
