import { messageOf } from '../protocol/errors.ts';
import { giveUp } from '../protocol/events.ts';
import { ClaimLost, LogMoved } from '../store/task-log.ts';
import { CANCELLED } from '../tools/tool.ts';
import { auditOfCalls } from './audit.ts';
import { workspaceOf } from './calls.ts';
import { decide } from './decide.ts';
import { perform } from './effects.ts';
import { Journal } from './journal.ts';
import type { Job } from './queue.ts';
import type { Runtime } from './runtime.ts';

/** Advances one task until it ends or has to wait. Only a retry's wait keeps its shell alive. */
export async function drive(runtime: Runtime, job: Job, stopping: AbortSignal): Promise<void> {
  const team = runtime.store.team(job.teamId);
  const interruption = new AbortController();
  const { signal } = interruption;
  const onStop = () => interruption.abort();
  stopping.addEventListener('abort', onStop);
  const unsubscribe = team.log.subscribe(job.taskId, ({ type }) => {
    if (type === 'task.stopping') interruption.abort(CANCELLED);
  });

  try {
    const journal = await Journal.claim(team.log, job.taskId, (state, drafts) =>
      auditOfCalls(state, drafts, () => workspaceOf({ runtime, team }, state).masker),
    );
    while (!stopping.aborted) {
      if (journal.state.ending) interruption.abort(CANCELLED);
      const action = decide(journal.state, runtime.now());
      if (action.kind === 'sleep') {
        return runtime.queue.enqueue(job, Math.max(1, action.until - runtime.now()));
      }
      if (action.kind === 'rest') break;

      try {
        await perform(action, { runtime, team, journal, signal });
        if (action.kind === 'stop_children') break;
      } catch (error) {
        if (error instanceof LogMoved || error === signal.reason) await journal.catchUp();
        else await failTask(runtime, journal, error);
      }
    }
    await runtime.workspaces.release(job.taskId);
  } catch (error) {
    if (!(error instanceof ClaimLost)) throw error;
    await runtime.workspaces.release(job.taskId);
  } finally {
    unsubscribe();
    stopping.removeEventListener('abort', onStop);
  }
}

/** A fault of the server ends the task visibly. If even that fails, the queue tries again later. */
async function failTask(runtime: Runtime, journal: Journal, error: unknown): Promise<void> {
  if (error instanceof ClaimLost || journal.state.ending) throw error;
  runtime.report(error);
  await journal.record([giveUp(`The server ran into a fault: ${messageOf(error)}`)]);
}
