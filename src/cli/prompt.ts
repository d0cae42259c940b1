import type { Interface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Context, wantsJson } from './context.ts';

const TYPE_AHEAD_MS = 150;

export function isAttended(context: Context): boolean {
  return !wantsJson(context) && process.stderr.isTTY && process.stdin.isTTY;
}

/** Asks until one of the words, or its first letter, is typed. */
export function choose<Word extends string>(
  question: string,
  words: readonly Word[],
  signal?: AbortSignal,
): Promise<Word> {
  const letters = words.map((word) => word[0]).join('/');
  return withTerminal(async (terminal) => {
    for (;;) {
      const typed = await terminal.question(`${question} [${letters}] `, { signal });
      const reply = typed.trim().toLowerCase();
      const word = words.find((each) => each === reply || each[0] === reply);
      if (word) return word;
      process.stderr.write(`Type one of: ${words.join(', ')}.\n`);
    }
  });
}

export function askForLine(question: string, signal: AbortSignal): Promise<string> {
  return withTerminal(async (terminal) =>
    (await terminal.question(`${question} `, { signal })).trim(),
  );
}

/** Ctrl+C and Ctrl+D raise SIGINT. */
async function withTerminal<Reply>(ask: (terminal: Interface) => Promise<Reply>): Promise<Reply> {
  const { createInterface } = await import('node:readline/promises');
  await discardTypedAhead();
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const interrupt = () => process.kill(process.pid, 'SIGINT');
  terminal.prependListener('close', interrupt).on('SIGINT', interrupt);
  try {
    return await ask(terminal);
  } finally {
    terminal.off('close', interrupt).close();
  }
}

/** Whether the person agrees to what has been shown. Nothing, if nobody is there to say. */
export async function confirm(context: Context, question: string): Promise<boolean | undefined> {
  if (context.program.opts().yes) return true;
  return isAttended(context) ? (await choose(question, ['yes', 'no'])) === 'yes' : undefined;
}

/** What was typed before a question stood on the screen is no answer to it. */
async function discardTypedAhead(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(TYPE_AHEAD_MS);
  process.stdin.setRawMode(false).pause();
}
