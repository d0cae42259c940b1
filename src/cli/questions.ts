import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../protocol/errors.ts';
import type { OpenApproval } from '../protocol/task.ts';
import { shortId } from '../protocol/text.ts';
import { type Context, wantsJson } from './context.ts';
import type { Transcript } from './transcript.ts';

const TYPE_AHEAD_MS = 150;

/** In full: a yes grants exactly this, so none of it may be cut off. */
export function describeApproval({ title, reason, paths }: OpenApproval): string {
  return [title, reason, ...(paths ? [`It can write to: ${paths.join(', ')}`] : [])].join('\n');
}

export function howToAnswer({ approval_id }: OpenApproval): string {
  const id = shortId(approval_id);
  return `Answer with: agency approve ${id}, or agency reject ${id}`;
}

/** What was typed before a question stood on the screen is no answer to it. */
async function discardTypedAhead(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(TYPE_AHEAD_MS);
  process.stdin.setRawMode(false).pause();
}

/** Puts a task's questions to the person at the terminal. */
export class Prompter {
  #open?: AbortController;

  constructor(
    private readonly context: Context,
    private readonly transcript: Transcript,
  ) {}

  /** Returns whether anyone is there to answer. */
  present(approval: OpenApproval): boolean {
    this.transcript.note(`\n${describeApproval(approval)}`, 'warning');
    if (wantsJson(this.context) || !process.stderr.isTTY || !process.stdin.isTTY) {
      this.transcript.note(howToAnswer(approval), 'plain');
      return false;
    }
    this.withdraw();
    this.#open = new AbortController();
    const { signal } = this.#open;
    this.#ask(approval, signal).catch((error) => {
      if (signal.aborted) return;
      this.transcript.note(`${messageOf(error)}\n${howToAnswer(approval)}`, 'bad');
    });
    return true;
  }

  /** For when the question has been answered elsewhere. */
  withdraw(): void {
    this.#open?.abort();
  }

  async #ask({ approval_id }: OpenApproval, signal: AbortSignal): Promise<void> {
    const { client, env } = this.context;
    const { createInterface } = await import('node:readline/promises');
    await discardTypedAhead();
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    // Ctrl+C and Ctrl+D at the prompt detach, as Ctrl+C does anywhere else.
    const detach = () => {
      this.withdraw();
      process.kill(process.pid, 'SIGINT');
    };
    terminal.prependListener('close', detach).on('SIGINT', detach);
    try {
      let reply = '';
      while (!/^\s*(y|yes|n|no)\s*$/i.test(reply))
        reply = await terminal.question('Approve? [y/n] ', { signal });
      const decision = /y/i.test(reply) ? 'approved' : 'rejected';
      await client.call('approval.resolve', { id: approval_id, decision, env });
    } finally {
      terminal.off('close', detach).close();
    }
  }
}
