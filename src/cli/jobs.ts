import { linesOf } from '../client/view.ts';
import type { EventOf, StreamItem } from '../protocol/events.ts';
import type { Context } from './context.ts';
import type { Transcript } from './transcript.ts';

const SHOWN: StreamItem['type'][] = [
  'tool.started',
  'tool.executed',
  'model.failed',
  'agent.waiting',
];

/** Shows what a task's jobs do meanwhile, each line with its job's name. */
export class JobFollower {
  readonly #following = new Map<string, Promise<void>>();

  constructor(
    private readonly context: Context,
    private readonly transcript: Transcript,
    private readonly signal: AbortSignal,
  ) {}

  /** A job's last lines come before its parent's word of its end. */
  async before(item: StreamItem): Promise<void> {
    if (item.type === 'child.finished') await this.#following.get(item.child_id);
    if (item.type !== 'child.started' || !item.job) return;
    // The parent's own stream reports what goes wrong with the connection.
    this.#following.set(
      item.child_id,
      this.#follow(item).catch(() => {}),
    );
  }

  async #follow({ child_id, job }: EventOf<'child.started'>): Promise<void> {
    for await (const item of this.context.client.watch(child_id, { signal: this.signal })) {
      if (item.type === 'message.delta' || !SHOWN.includes(item.type)) continue;
      for (const { text, tone } of linesOf(item))
        this.transcript.note(`    ${job?.id} │ ${text.replace(/^ {2}/, '')}`, tone);
    }
  }
}
