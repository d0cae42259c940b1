import { messageOf } from '../protocol/errors.ts';
import { giveUp } from '../protocol/events.ts';
import { ClaimLost, LogMoved } from '../store/task-log.ts';
import { CANCELLED } from '../tools/tool.ts';
import { auditOfCalls } from './audit.ts';
import { workspaceOf } from './calls.ts';
import { decide } from './decide.ts';
import { perform } from './effects.ts';
import { Journal } from './journal.ts';
import { requestStop } from './lifecycle.ts';
import type { Ticket } from './queue.ts';
import { type Drive, type Runtime, ticketFor } from './runtime.ts';
import { nextLimit } from './time-limits.ts';

/** A timer cannot count much further. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Advances one task until it ends or has to wait. Only a short wait keeps its shell alive. */
export async function drive(
  runtime: Runtime,
  ticket: Ticket,
  stopping: AbortSignal,
): Promise<void> {
  const { taskId } = ticket;
  const team = runtime.store.team(ticket.teamId);
  const interruption = new AbortController();
  const onStop = () => interruption.abort();
  stopping.addEventListener('abort', onStop);
  const unsubscribe = team.log.subscribe(taskId, ({ type }) => {
    if (type === 'task.stopping') interruption.abort(CANCELLED);
  });
  let timer: NodeJS.Timeout | undefined;
  let pause: Pause | undefined;

  try {
    const journal = await Journal.claim(team.log, taskId, (state, drafts) =>
      auditOfCalls(state, drafts, () => workspaceOf({ runtime, team }, state).masker),
    );
    // A limit of time also ends a call that is under way.
    const { inMs, stop } = nextLimit(journal.state, runtime.now());
    const enforce = () => requestStop(runtime, team, taskId, stop).catch(runtime.report);
    timer = setTimeout(enforce, Math.min(Math.max(0, inMs), LONGEST_TIMER_MS));

    const { signal } = interruption;
    while (!pause && !stopping.aborted) {
      if (journal.state.ending) interruption.abort(CANCELLED);
      try {
        pause = await advance({ runtime, team, journal, signal });
      } catch (error) {
        if (error instanceof LogMoved || error === signal.reason) await journal.catchUp();
        else await failTask(runtime, journal, error);
      }
    }
  } catch (error) {
    if (!(error instanceof ClaimLost)) throw error;
  } finally {
    clearTimeout(timer);
    unsubscribe();
    stopping.removeEventListener('abort', onStop);
    if (pause !== 'in_line') runtime.load.leave(taskId);
  }
  if (pause !== 'in_line' && pause !== 'asleep') await runtime.workspaces.release(taskId);
}

type Pause = 'in_line' | 'asleep' | 'at_rest';

/** Does the next thing, and says so if the task must now wait. */
async function advance(drive: Drive): Promise<Pause | undefined> {
  const { runtime, team, journal } = drive;
  const { queue, load, now } = runtime;
  const { record, step } = journal.state;
  const action = decide(journal.state, now());

  if (action.kind === 'rest') return 'at_rest';
  if (action.kind === 'sleep') {
    queue.enqueue(ticketFor(team, record), Math.max(1, action.until - now()));
    return 'asleep';
  }
  if (action.kind === 'call_model') {
    const ticket = ticketFor(team, record);
    if (!load.admit(ticket, action.agent, () => queue.enqueue(ticket))) {
      await journal.commit([{ type: 'agent.waiting', agent: action.agent.id }]);
      return 'in_line';
    }
  }
  await perform(action, drive);
  if (step && !journal.state.step) load.leave(record.task_id);
  return action.kind === 'stop_children' ? 'at_rest' : undefined;
}

/** A fault of the server ends the task visibly. If even that fails, the queue tries again later. */
async function failTask(runtime: Runtime, journal: Journal, error: unknown): Promise<void> {
  if (error instanceof ClaimLost || journal.state.ending) throw error;
  runtime.report(error);
  await journal.record([giveUp(`The server ran into a fault: ${messageOf(error)}`)]);
}
