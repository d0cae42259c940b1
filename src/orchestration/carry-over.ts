import { type Conversation, freshStart } from '../agents/conversation.ts';
import { canEdit } from '../agents/output.ts';
import type { TaskEvent } from '../protocol/events.ts';
import type { Step } from '../protocol/pipelines.ts';
import type { TaskAgent } from '../protocol/task.ts';
import { summarize } from '../protocol/task-record.ts';
import type { TaskLog } from '../store/task-log.ts';
import { foldState } from './fold.ts';
import { testingOfRetry } from './gate/progress.ts';
import { forgiven } from './jobs/job-state.ts';
import { agentsIn, candidatesFor, stepNamed, targetOf, workIn } from './pipelines/exits.ts';
import type { TaskState } from './task-state.ts';

/** A task's state. That of a retry begins with what the task before it had come to. */
export async function loadState(log: TaskLog, taskId: string): Promise<TaskState> {
  const [created, ...events] = await log.read(taskId);
  const fresh = foldState(undefined, created as TaskEvent);
  const { retry_of, carries_on } = fresh.spec;
  const start = retry_of && carries_on ? carryOver(await loadState(log, retry_of), fresh) : fresh;
  return events.reduce(foldState, start);
}

/** The work stays, and every count towards a limit starts again. */
function carryOver(earlier: TaskState, fresh: TaskState): TaskState {
  const { results, lastStep, handover, plan, report, ledger } = earlier;
  const logs = new Map([...fresh.ledger.logs, ...ledger.logs]);
  return {
    ...fresh,
    ...{ results, lastStep, handover, plan, report },
    testing: testingOfRetry(earlier.testing),
    conversations: conversationsFor(earlier, fresh),
    ledger: { ...ledger, logs, job: fresh.ledger.job, lingeringSince: undefined },
    jobs: forgiven(earlier.jobs),
    resumeAt: earlier.step ?? earlier.resumeAt ?? whereToGoOn(earlier),
    stoppedBy: summarize(earlier.ending?.summary ?? ''),
  };
}

/** An agent that has taken another's place in the pipeline takes over its conversation. */
function conversationsFor(earlier: TaskState, fresh: TaskState): Map<string, Conversation> {
  const [before, now] = [agentsIn(earlier.spec.pipeline), agentsIn(fresh.spec.pipeline)];
  const newcomer = now.find((id) => !before.includes(id));
  return new Map(
    [...earlier.conversations].map(([id, conversation]) => [
      now.includes(id) ? id : (newcomer ?? id),
      { ...freshStart(conversation), replies: 0 },
    ]),
  );
}

/** For a task that stopped between steps. If it had come to an end, whoever last edited goes on. */
function whereToGoOn({
  lastStep,
  results,
  spec: { pipeline, agents },
}: TaskState): string | undefined {
  if (!lastStep) return undefined;
  const stepOf = (id: string) => stepNamed(pipeline, id) as Step;
  const last = stepOf(lastStep.step);
  const isStep = (target = '') => stepNamed(pipeline, target) !== undefined;
  const target = targetOf(last, lastStep.outcome);
  if (isStep(target)) return target;

  const taken = [...results.keys()];
  // What a person has refused lies behind the gate, and must come to it again.
  if ('ask' in last && isStep(last.next.approved)) {
    const before = taken.at(-2);
    return before && 'agent' in stepOf(before) ? before : lastStep.step;
  }
  const edits = (id: string) =>
    workIn(stepOf(id))
      .flatMap(candidatesFor)
      .some((agent) => canEdit(agents[agent] as TaskAgent));
  return taken.findLast(edits) ?? lastStep.step;
}
