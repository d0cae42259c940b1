import { messageOf } from '../protocol/errors.ts';
import type { OpenApproval } from '../protocol/task.ts';
import { shortId } from '../protocol/text.ts';
import type { Risk } from '../protocol/tools.ts';
import type { Context } from './context.ts';
import { askForLine, choose, isAttended } from './prompt.ts';
import { table } from './terminal.ts';
import type { Transcript } from './transcript.ts';

const RISKS: Record<Risk, string> = {
  read: 'It reads files.',
  write: 'It changes files.',
  execute: 'It runs a program.',
  network: 'What it sends cannot be taken back.',
  destroy: 'It can destroy work. Undo restores up to 20,000 files of up to 4 MiB.',
};

/** In full: a yes grants exactly this, so none of it may be cut off. */
export function describeApproval(approval: OpenApproval): string {
  const { title, reason, paths, reach, risk, patterns } = approval;
  const facts = {
    Paths: paths?.join('\n'),
    Reach: reach,
    Risk: risk && RISKS[risk],
    Always: patterns?.join('\n'),
  };
  const rows = Object.entries(facts).flatMap(([name, value]) =>
    value ? [[`  ${name}`, value]] : [],
  );
  return [title, reason, table(rows)].filter(Boolean).join('\n');
}

export function howToAnswer({ approval_id, patterns }: OpenApproval): string {
  const id = shortId(approval_id);
  return `Answer with: agency approve ${id}${patterns ? ' [--always]' : ''}, or agency reject ${id}`;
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
    if (!isAttended(this.context)) {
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

  async #ask({ approval_id, kind, patterns }: OpenApproval, signal: AbortSignal): Promise<void> {
    const { client, env } = this.context;
    const reply = await (patterns
      ? choose('Approve? Yes, no, or always in this project', ['yes', 'no', 'always'], signal)
      : choose('Approve?', ['yes', 'no'], signal));
    const decision = reply === 'no' ? 'rejected' : 'approved';
    const always = reply === 'always' || undefined;
    // After a gate the work may go on, and an agent can do little with a bare no.
    const wantsReason = kind === 'gate' && reply === 'no';
    const note = (wantsReason && (await askForLine('Why? (Enter to skip)', signal))) || undefined;
    await client.call('approval.resolve', { id: approval_id, decision, always, note, env });
  }
}
