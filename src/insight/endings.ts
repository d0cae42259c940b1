import type { EventOf } from '../protocol/events.ts';
import type { Span } from '../protocol/insight.ts';

export type Ending = Pick<Span, 'status' | 'outcome'>;

/** How the last line of a command's result begins if the command was stopped for its time. */
const TIMED_OUT = '[timed out after ';

export function endingOfCall({ status, exit_code, output }: EventOf<'tool.executed'>): Ending {
  if (status === 'ok' || status === 'cancelled') return { status };
  if (status !== 'error') return { status: 'error', outcome: status };
  if (exit_code !== undefined) return { status, outcome: `exit ${exit_code}` };
  const timedOut = output.startsWith(TIMED_OUT, output.lastIndexOf('\n') + 1);
  return { status: timedOut ? 'timeout' : 'error' };
}

export function endingOfFailure({ failure }: EventOf<'model.failed' | 'task.failed'>): Ending {
  return failure === 'timeout' ? { status: 'timeout' } : { status: 'error', outcome: failure };
}

export function endingOfTask(
  event: EventOf<'task.succeeded' | 'task.failed' | 'task.cancelled'>,
): Ending {
  if (event.type === 'task.failed') return endingOfFailure(event);
  return { status: event.type === 'task.succeeded' ? 'ok' : 'cancelled' };
}
