import { harmless, say } from './terminal.ts';

const EVERY_MS = { terminal: 250, piped: 2000 };
const CLEAR_LINE = '\r\x1b[K';

/** Tells on standard error how far some work is: on one line in a terminal, and else line by line. */
export async function withProgress<Result>(
  work: Promise<Result>,
  describe: () => Promise<string | undefined>,
): Promise<Result> {
  const { stderr } = process;
  let last: string | undefined;
  let timer: NodeJS.Timeout | undefined;
  const later = () => setTimeout(look, stderr.isTTY ? EVERY_MS.terminal : EVERY_MS.piped);
  async function look(): Promise<void> {
    // The work itself says what is wrong.
    const text = await describe().catch(() => undefined);
    if (!timer) return;
    timer = later();
    if (!text || text === last) return;
    last = text;
    if (stderr.isTTY) stderr.write(CLEAR_LINE + harmless(text));
    else say(text, 'quiet', stderr);
  }

  timer = later();
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    timer = undefined;
    if (last && stderr.isTTY) stderr.write(CLEAR_LINE);
  }
}
