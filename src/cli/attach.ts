import type { StreamItem } from '../protocol/events.ts';
import { onlyReads } from '../protocol/intents.ts';
import type { Snapshot } from '../protocol/snapshot-methods.ts';
import type { TaskRecord } from '../protocol/task.ts';
import { foldRecord } from '../protocol/task-record.ts';
import { grouped, shortId } from '../protocol/text.ts';
import { type Context, EXIT, wantsJson } from './context.ts';
import { JobFollower } from './jobs.ts';
import { Prompter } from './questions.ts';
import { describeRows, pastRows } from './snapshot.ts';
import { sayJson } from './terminal.ts';
import { Transcript } from './transcript.ts';

export type Attachable = Pick<TaskRecord, 'task_id' | 'intent' | 'last_seq' | 'approval'>;

const QUESTIONS: StreamItem['type'][] = ['human.approval.required', 'child.waiting'];
const ANSWERS: StreamItem['type'][] = ['human.approval.resolved', 'task.stopping'];

/** Tells of a task's past in short, and follows it from there. */
export function takeOver(context: Context, snapshot: Snapshot): Promise<number> {
  const { task_id, title, cursor, under_way } = snapshot;
  const summary = describeRows({
    Task: `${shortId(task_id)}: ${title}`,
    ...pastRows(snapshot),
    Summary: snapshot.status === 'succeeded' && snapshot.summary,
    Replay: `agency watch ${shortId(task_id)} --after 0 shows all ${grouped(cursor)} events so far`,
  });
  return attach(context, snapshot, cursor, { summary, under_way });
}

/** What stands in for the events up to a cursor. */
interface Past extends Pick<Snapshot, 'under_way'> {
  summary: string;
}

/** Follows a task until it ends, needs a person who is not there, or Ctrl+C. Returns the exit code. */
export async function attach(
  context: Context,
  task: Attachable,
  after = 0,
  past?: Past,
): Promise<number> {
  const { client, env } = context;
  const { task_id } = task;
  const json = wantsJson(context);
  // So that an answer can be piped on by itself.
  const transcript = new Transcript(
    json || onlyReads(task.intent) ? process.stderr : process.stdout,
  );
  const prompter = new Prompter(context, transcript);
  const detached = new AbortController();
  process.once('SIGINT', () => detached.abort());

  const jobs = new JobFollower(context, transcript, detached.signal);

  let cursor = after;
  /** Known only if the whole log has been seen. It spares a last request. */
  let folded: TaskRecord | undefined;
  const comeBack = () => `agency watch ${shortId(task_id)} --after ${cursor}`;

  // Questions that were answered long ago are replayed too. So once the stream has reached one,
  // the server says what is open now, and that is put when the stream has caught up.
  let checkAt = task.approval ? task.last_seq : Infinity;
  const waitsInVain = async () => {
    if (cursor < checkAt) return false;
    const { approval, last_seq } = await client.call('task.offerKeys', { task_id, env });
    checkAt = approval && last_seq > cursor ? last_seq : Infinity;
    if (!approval || last_seq > cursor || prompter.present(approval)) return false;
    transcript.note(`Then follow it with: ${comeBack()}`, 'plain');
    return true;
  };

  const show = async (item: StreamItem) => {
    await jobs.before(item);
    transcript.add(item);
  };

  try {
    if (past) transcript.note(`${past.summary}\n`, 'plain');
    for (const event of past?.under_way ?? []) await show(event);
    if (await waitsInVain()) return EXIT.waiting;
    for await (const item of client.watch(task_id, { after, signal: detached.signal })) {
      if (ANSWERS.includes(item.type)) prompter.withdraw();
      if (json) sayJson(item);
      else await show(item);

      if ('seq' in item) {
        cursor = item.seq;
        if (after === 0) folded = foldRecord(folded, item);
      }
      if (QUESTIONS.includes(item.type)) checkAt = cursor;
      if (await waitsInVain()) return EXIT.waiting;
    }
  } catch (error) {
    if (!detached.signal.aborted) throw error;
    const ways = `Come back: ${comeBack()}\nCancel it: agency cancel ${shortId(task_id)}`;
    transcript.note(`\nDetached. The task goes on.\n${ways}`, 'plain');
    return EXIT.detached;
  } finally {
    prompter.withdraw();
    detached.abort();
  }

  const finished = folded ?? (await client.call('task.get', { task_id }));
  if (!json) transcript.conclude(finished);
  return finished.status === 'succeeded' ? EXIT.succeeded : EXIT.failed;
}
