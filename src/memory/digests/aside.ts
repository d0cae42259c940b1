import { type Digest, digest, type Origin } from '../digest.ts';
import type { Remote } from '../index/threads/thread.ts';
import type { DigestFunctions } from './digest-thread.ts';
import { type Outcome, outcomeOf } from './outcome.ts';

/** A longer log would hold up the server's other tasks, so a thread of its own reads it. */
const MAX_CHARACTERS_IN_PLACE = 200_000;

export async function digestAside(raw: string, ref: string, origin?: Origin): Promise<Digest> {
  if (raw.length <= MAX_CHARACTERS_IN_PLACE) return digest(raw, ref, origin);
  return inThread((remote) => remote.digest(raw, ref, origin));
}

export async function outcomeAside(output: string): Promise<Outcome> {
  if (output.length <= MAX_CHARACTERS_IN_PLACE) return outcomeOf(output);
  return inThread((remote) => remote.outcomeOf(output));
}

async function inThread<Result>(use: (remote: Remote<DigestFunctions>) => Promise<Result>) {
  const { Thread } = await import('../index/threads/thread.ts');
  const thread = new Thread<DigestFunctions>('digest', {});
  return thread.call(use).finally(() => thread.stop());
}
